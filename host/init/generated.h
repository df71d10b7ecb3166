#pragma once

#include <span>

#include "host/init/draft.h"
#include "host/init/inventory.h"
#include "host/init/matlab_original.h"

namespace sil::init {

// What lies around an entry. Any of it may be empty.
struct Surroundings {
  // Of the whole library.
  std::span<const Inventory> sources;
  // Of the example main().
  Inventory example;
  // Of interface/_coder_NAME_api.
  Inventory interface;
  MatlabOriginal original;
};

// A test for an entry that GPU Coder or MATLAB Coder has written. Throws Undraftable.
Draft draft_of_generated(const Function& function, const Inventory& inventory,
                         const Surroundings& around);

}  // namespace sil::init
