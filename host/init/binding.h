#pragma once

#include <string>
#include <vector>

#include "host/init/model.h"

namespace sil::init {

// As C++ spells them. One that the site does not tell is empty.
std::vector<std::string> template_arguments_at(const KnownSite& known);

// Restates a call in the function's own parameters: the launch, the allocations, and the integers
// that follow from others. A size of the caller's that the function does not take becomes a
// parameter of the test. `model` has the function's integers, all free, and its arrays.
void bind_to_site(Model& model, const KnownSite& known);

}  // namespace sil::init
