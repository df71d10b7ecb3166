#pragma once

#include "codegen/ir/expr.h"

// Arithmetic on indices, and logic. Each gives the simplest form that it can prove.
namespace sil::codegen::ir {

Expr add(const Expr& one, const Expr& other);
Expr subtract(const Expr& one, const Expr& other);
Expr multiply(const Expr& one, const Expr& other);
Expr minimum(const Expr& one, const Expr& other);
Expr maximum(const Expr& one, const Expr& other);
// Rounds down. The divisor is a positive constant.
Expr floor_divide(const Expr& dividend, double divisor);
// For an offset within an array, and a size.
Expr quotient(const Expr& offset, const Expr& size);
Expr remainder(const Expr& offset, const Expr& size);

// Whether they are equal whatever the inputs are.
bool same(const Expr& one, const Expr& other);

Expr equal(const Expr& one, const Expr& other);
Expr less(const Expr& one, const Expr& other);
Expr at_most(const Expr& one, const Expr& other);

Expr negation(const Expr& condition);
Expr both(const Expr& one, const Expr& other);
Expr either(const Expr& one, const Expr& other);
// Of any type.
Expr select(const Expr& condition, const Expr& yes, const Expr& no);

}  // namespace sil::codegen::ir
