#pragma once

#include <span>

#include "host/init/draft.h"
#include "host/init/inventory.h"

// Tests for the output of GPU Coder and MATLAB Coder.
namespace sil::init {

// The NAME of NAME_initialize and NAME_terminate, if the sources have both. Else empty.
std::string generated_library_in(std::span<const Inventory> sources);

// A function of such a library that users are meant to call.
bool is_entry_point(const Function& function, std::span<const Inventory> sources);

// `example` is that of examples/main.cu, whose helpers are named after the inputs' shapes, or
// empty. Throws Undraftable.
Draft draft_of_generated(const Function& function, const Inventory& inventory,
                         const Inventory& example);

}  // namespace sil::init
