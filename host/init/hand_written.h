#pragma once

#include "host/init/draft.h"
#include "host/init/inventory.h"
#include "host/init/sites.h"

// Tests for code that was written by hand.
namespace sil::init {

// A kernel, or a host function that starts work on the GPU.
bool is_testable(const Function& function, const Inventory& inventory, const Sites& sites);

// How much of the source a draft relies on. Each is the fallback for the one before it.
enum class Reliance { everything, no_conditions, no_sites };

// Throws Undraftable.
Draft draft_of(const Function& function, const Inventory& inventory, const Sites& sites,
               Reliance reliance = Reliance::everything);

}  // namespace sil::init
