#pragma once

#include "host/init/launch_shape.h"

namespace sil::init {

// Gives each array its size and role, and the launch its shared memory. On the way it may derive
// an integer from others, as a stride from a width, and add what the sizes need to hold. The
// trace's first arrays must be the model's. Returns the last trace.
Trace settle_arrays(Model& model, const Retrace& retrace);

}  // namespace sil::init
