#pragma once

#include "codegen/ir/statement.h"

namespace sil::codegen::place {

// Removes what neither an output, a check nor the user's C code depends on.
void prune(ir::Block& body);

// Frees each array of the host's after its last use.
void add_releases(ir::Block& body);

}  // namespace sil::codegen::place
