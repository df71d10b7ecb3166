#pragma once

#include "host/init/draft.h"
#include "host/init/inventory.h"

// Tests for code that was written by hand.
namespace sil::init {

// A kernel, or a host function that starts work on the GPU.
bool is_testable(const Function& function, const Inventory& inventory);

// Throws Undraftable.
Draft draft_of(const Function& function, const Inventory& inventory);

}  // namespace sil::init
