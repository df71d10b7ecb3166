#pragma once

#include <vector>

#include "host/init/model.h"

namespace sil::init {

// Sizes the arrays whose indices nothing bounds, as when those are read from another array, and
// gives that other array its limit. `ends` has, for each array, how far such accesses go, in open
// limits. An array of which nothing at all is known gets a guess.
void close_limits(Model& model, const std::vector<Polynomial>& ends);

}  // namespace sil::init
