#pragma once

#include "codegen/ir/builder.h"
#include "codegen/ir/entry.h"
#include "codegen/lower/program.h"

namespace sil::codegen::lower {

// Infers every class and shape from those of the arguments, and gives loops of scalar operations.
// Throws Refusal.
ir::Entry lower_entry(ir::Builder& b, Program& program, const std::vector<Argument>& arguments);

}  // namespace sil::codegen::lower
