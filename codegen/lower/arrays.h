#pragma once

#include "codegen/lower/value.h"

// Making arrays, and putting them in memory.
namespace sil::codegen::lower {

// Above this cost, an element is stored rather than computed twice.
inline constexpr unsigned kWorthStoring = 12;

Value scalar(Builder& b, const Expr& value);
// A double.
Value whole_scalar(Builder& b, const Expr& index);
// Fails at run time unless it has one element.
Expr scalar_in(Builder& b, const Value& value, const std::string& what);

// `array` has its type, shape and element. It is computed from `sources`. A scalar is computed now.
Value delayed(Builder& b, Array array, const Values& sources);
Value filled(Builder& b, const Shape& shape, const Expr& value);
Value stored(Builder& b, const Symbol& storage, const Shape& shape);
// It must have as many elements.
Value reshaped(Builder& b, const Value& value, const Shape& shape);

// Fails at run time if there would be too many elements.
Shape checked_shape(Builder& b, Shape shape);

void for_each_position(Builder& b, const Shape& shape, bool is_linear,
                       const std::function<void(const Position&)>& body,
                       ir::Statement::Order order = ir::Statement::Order::any);
Expr element_at(const Symbol& storage, const Shape& shape, const Position& position);

// These two convert to the array's type.
void write_all(Builder& b, const Symbol& storage, const Value& value);
Symbol copy_of(Builder& b, const Value& value, Type type, const std::string& name);
// Copies only if it has to.
Symbol storage_of(Builder& b, const Value& value, Type type, const std::string& name);
Value in_memory(Builder& b, const Value& value, const std::string& name);

// Applies `operation` to each element, with implicit expansion. It is kept, so it must own what it
// captures.
Value map(Builder& b, Values operands, unsigned cost,
          const std::function<Expr(const Exprs&)>& operation);
Value converted(Builder& b, const Value& value, Type type);

}  // namespace sil::codegen::lower
