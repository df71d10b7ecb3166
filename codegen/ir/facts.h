#pragma once

#include "codegen/ir/bounds.h"

// What conditions say of indices, so that a guarded subscript needs no check of its own.
namespace sil::codegen::ir {

// What follows if `condition` comes out as `outcome`.
Facts facts_from(const Expr& condition, bool outcome);

// False if it can't tell.
bool follows_from(const Facts& facts, const Expr& condition);

}  // namespace sil::codegen::ir
