#pragma once

#include "codegen/lower/value.h"

// MATLAB's rules for classes and for single numbers.
namespace sil::codegen::lower {

// As MATLAB's casts: it rounds and saturates, and NaN is no logical.
Expr convert(Builder& b, const Expr& value, Type type);

// Of the result of arithmetic. Refuses two different integer classes.
Type arithmetic_type(const Builder& b, Type one, Type other);
// Single if it is single, else double.
inline Type float_type(Type type) {
  return {type.of == Class::single ? Class::single : Class::float64, type.is_complex};
}
inline Type float_type(Type one, Type other) {
  return float_type(
      {one.of == Class::single ? one.of : other.of, one.is_complex || other.is_complex});
}

// Fails at run time unless it is whole.
Expr whole_in(Builder& b, const Expr& value, const std::string& what);
void require_real(const Builder& b, Type type, const std::string& what);
void require_ordered(const Builder& b, Type type);

struct ScalarFunction {
  std::size_t arguments = 1;
  unsigned cost = 1;
  Expr (*apply)(Builder& b, const std::string& name, const Exprs& arguments) = nullptr;
};

// By MATLAB's name, which for an operator is that of its function: "plus", "uminus".
const ScalarFunction* scalar_function(const std::string& name);
Expr apply(Builder& b, const std::string& name, const Exprs& arguments);

}  // namespace sil::codegen::lower
