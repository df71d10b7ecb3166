#include "codegen/lower/value.h"

namespace sil::codegen::lower {
using namespace ir;

Shape shape_of(const Expr& rows, const Expr& columns) { return {rows, columns, index(1)}; }

Expr count_of(const Shape& shape) { return multiply(multiply(shape[0], shape[1]), shape[2]); }

bool same(const Shape& one, const Shape& other) {
  return ir::same(one[0], other[0]) && ir::same(one[1], other[1]) && ir::same(one[2], other[2]);
}

Expr Position::offset_in(const Shape& shape) const {
  if (offset) return offset;
  return add(subscripts[0],
             multiply(add(subscripts[1], multiply(subscripts[2], shape[1])), shape[0]));
}

Shape Position::subscripts_in(Builder& b, const Shape& shape) const {
  if (subscripts[0]) return subscripts;
  // The last dimension that is not 1 needs no remainder.
  const bool is_flat = is(shape[2], 1);
  if (is_flat && is(shape[1], 1)) return {offset, index(0), index(0)};
  const Expr row = b.let("row", remainder(offset, shape[0]));
  const Expr rest = b.let("column", quotient(offset, shape[0]));
  if (is_flat) return {row, rest, index(0)};
  return {row, b.let("column", remainder(rest, shape[1])), b.let("page", quotient(rest, shape[1]))};
}

Value numeric(const Builder& b, const Value& value) {
  switch (value->kind) {
    case Array::Kind::numbers: break;
    case Array::Kind::text:
      b.refuse_construct("the text '" + value->text + "' as data or as an option here",
                         "Text can only name a class, 'like', or a shape for conv2.");
    case Array::Kind::handle:
      b.refuse_construct("the function handle @" + value->text, "Only bsxfun takes a handle.");
    case Array::Kind::colon: b.refuse("a lone `:` can only be a subscript");
    case Array::Kind::record: b.refuse("a struct is no number", "Name one of its fields.");
  }
  return value;
}

Value plain(const Builder& b, const Value& value) {
  if (numeric(b, value)->mask) {
    b.refuse_construct(
        "selecting by a mask, other than in A(m) = f(B(m))",
        "Keep the size: set the other elements to 0 or NaN, or multiply by the mask.");
  }
  return value;
}

}  // namespace sil::codegen::lower
