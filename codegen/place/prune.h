#pragma once

#include "codegen/ir/statement.h"

namespace sil::codegen::place {

// Removes what neither an output, a check nor the user's C code depends on.
void prune(ir::Block& body);

// Removes the filling of an array, as by zeros(), where the next loops write all of it anew.
void remove_needless_fills(ir::Block& body);

// Frees each array of the host's after its last use.
void add_releases(ir::Block& body);

}  // namespace sil::codegen::place
