#pragma once

#include "codegen/ir/arithmetic.h"
#include "codegen/ir/builder.h"

// MATLAB's values while code is generated. An array is a shape and a way to compute any element,
// so operations fuse until something needs the array in memory.
namespace sil::codegen::lower {
using ir::Builder;
using ir::Expr;
using ir::Exprs;
using ir::Symbol;

// Rows, columns and pages.
using Shape = std::array<Expr, 3>;

Shape shape_of(const Expr& rows, const Expr& columns);
inline Shape scalar_shape() { return shape_of(ir::index(1), ir::index(1)); }
Expr count_of(const Shape& shape);
bool same(const Shape& one, const Shape& other);

// One element's place, from 0. At least one of the two is given.
struct Position {
  Expr offset;
  Shape subscripts;

  [[nodiscard]] Expr offset_in(const Shape& shape) const;
  [[nodiscard]] Shape subscripts_in(Builder& b, const Shape& shape) const;
};

struct Array;
using Value = std::shared_ptr<const Array>;
using Values = std::vector<Value>;

struct Array {
  enum class Kind { numbers, text, handle, colon, record };
  enum class Flip { none, transposed, conjugated };

  Kind kind = Kind::numbers;
  Type type;
  Shape shape = scalar_shape();
  // Adds what it needs to the builder. It holds until an array in `reads` changes.
  std::function<Expr(const Position&)> element;
  ir::Symbols reads;
  // Of one element, in simple operations.
  unsigned cost = 0;
  // The operations that are fused in it, even those that cost nothing.
  unsigned operations = 1;
  // An offset serves it as well as subscripts do.
  bool is_linear = true;
  // An element reads only what is at its own offset.
  bool is_aligned = true;
  // Holds just its elements, in order.
  Symbol storage;
  // If it is the transpose of a matrix.
  Value flipped;
  Flip flip = Flip::none;
  // Of `first:step:limit`, as doubles.
  Expr first;
  Expr step;
  // Of size(x): its elements beyond the last are 1.
  bool is_size_row = false;
  // Of `A(mask)`: it is a column with a place for each element of the mask, and only the places
  // where that is true may be computed.
  Value mask;

  // Of a text, or a handle's function.
  std::string text;
  std::map<std::string, Value> fields;

  // Whatever the inputs are.
  [[nodiscard]] bool is_scalar() const { return !mask && same(shape, scalar_shape()); }
  [[nodiscard]] Expr count() const { return count_of(shape); }
  [[nodiscard]] Expr at(const Expr& offset) const { return element({offset}); }
  [[nodiscard]] Expr scalar() const { return at(ir::index(0)); }
};

inline Value share(Array array) { return std::make_shared<const Array>(std::move(array)); }

// Refuses what is not numbers.
Value numeric(const Builder& b, const Value& value);
// Refuses a selection by a mask too.
Value plain(const Builder& b, const Value& value);

}  // namespace sil::codegen::lower
