#pragma once

#include "host/init/model.h"

namespace sil::init {

// Gives each integer its setting. The sizes get ranges at whose upper ends all arrays together have
// a few million elements at most, and the launch is one that CUDA accepts. Where a size could make
// an array or the grid empty, the model gets a need. `trace` tells what an integer selects.
void choose_ranges(Model& model, const Trace& trace);

}  // namespace sil::init
