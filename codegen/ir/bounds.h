#pragma once

#include "codegen/ir/polynomial.h"

// What can be proved of a polynomial from the ranges of its counters and sizes. It holds wherever
// its symbols are in scope.
namespace sil::codegen::ir {

// Polynomials that are known not to be negative at some place in the program.
using Facts = std::vector<Polynomial>;

// False if it can't tell.
bool is_never_negative(const Polynomial& polynomial, Reach reach, const Facts& facts = {});

enum class Side { lower, upper };

// A bound that has none of the atoms that vary, with Reach::reals.
std::optional<Polynomial> bound_of(const Polynomial& polynomial, Side side,
                                   const std::function<bool(const Expr&)>& varies);

}  // namespace sil::codegen::ir
