#pragma once

#include "host/init/model.h"
#include "host/init/types.h"

namespace sil::init {

// All that the source tells of a function's sizes. `site` may be null. `object` are the parameters
// of a member function's constructor, whose positions follow the function's own.
Model model_of(const Function& function, const std::vector<Declarator>& object,
               const Inventory& inventory, const Types& types, const KnownSite* site);

}  // namespace sil::init
