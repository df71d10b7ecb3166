#pragma once

#include "codegen/lower/value.h"

namespace sil::codegen::lower {

// Any but `&&` and `||`, as it is written.
Value operate(Builder& b, const std::string& sign, const Values& operands);

// `name` is that of a scalar function.
Value elementwise(Builder& b, const std::string& name, const Values& operands);

// `first:limit` or `first:step:limit`.
Value range(Builder& b, const Values& operands);

// Dimension d of the result is dimension `order[d]` of `value`.
Value permuted(Builder& b, const Value& value, std::array<std::size_t, 3> order);

// `dimension` counts from 0.
Value concatenated(Builder& b, const Values& parts, std::size_t dimension);
// Rows of elements, as in brackets.
Value matrix(Builder& b, const std::vector<Values>& rows);

// The product and the solution `one \ other`.
Value matrix_product(Builder& b, const Value& one, const Value& other);
Value matrix_solution(Builder& b, const Value& one, const Value& other);

}  // namespace sil::codegen::lower
