#pragma once

#include "codegen/ir/statement.h"

namespace sil::codegen::place {

// Saves the pass that fills an array, as for zeros(), where the next loops have an iteration for
// each element. An iteration that may leave its element unwritten fills it first.
void absorb_fills(ir::Block& body);

}  // namespace sil::codegen::place
