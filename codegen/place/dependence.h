#pragma once

#include "codegen/ir/statement.h"

namespace sil::codegen::place {

// Why the iterations of a loop must stay in order, or nothing if it is proved that they need not.
std::optional<std::string> dependence_in(const ir::Statement& loop);

// At least `size`, wherever in `region` that is computed, and known before the region. It is a
// double, or null if there is none.
ir::Expr ceiling_of(const ir::Expr& size, const ir::Statement& region);

}  // namespace sil::codegen::place
