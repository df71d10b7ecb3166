#include "codegen/lower/arrays.h"
#include "codegen/lower/axis.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/routines.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

using Fill = std::function<void(const Symbol&, const Shape&)>;

Expr is_scalar_now(const Value& value) { return equal(value->count(), index(1)); }

void check_matrices(Builder& b, const Array& one, const Array& other, const Expr& agree,
                    const std::string& error) {
  b.check(both(agree, both(equal(one.shape[2], index(1)), equal(other.shape[2], index(1)))), error);
}

// The matrix operators treat an operand with one element as a scalar. `scaled` then takes the place
// of `general`, whose result would have `shape`.
Value unless_scalar(Builder& b, const Value& one, const Value& other, const std::string& scaled,
                    Expr second_scales, Shape shape, const Fill& general) {
  const Expr first_scales = b.let("scales", is_scalar_now(one));
  second_scales = b.let("scales", second_scales);
  const Shape of_matrices = shape;
  for (std::size_t d = 0; d < shape.size(); ++d)
    shape[d] =
        select(first_scales, other->shape[d], select(second_scales, one->shape[d], shape[d]));
  shape = checked_shape(b, shape);
  const Symbol result = b.allocate("result", float_type(one->type, other->type), count_of(shape));
  const auto scale = [&](const Value& left, const Value& right) {
    write_all(b, result, elementwise(b, scaled, {left, right}));
  };
  b.branch(
      first_scales, [&] { scale(scalar(b, one->scalar()), other); },
      [&] {
        b.branch(
            second_scales, [&] { scale(one, scalar(b, other->scalar())); },
            [&] { general(result, of_matrices); });
      });
  return stored(b, result, shape);
}

void require_floats(const Builder& b, const Value& one, const Value& other,
                    const std::string& what) {
  if (is_integer(plain(b, one)->type.of) || is_integer(plain(b, other)->type.of))
    b.refuse_construct(what + " of integers", "Convert them to single or double, or use `.*`.");
}

// A transpose is left to the routine.
Exprs factor(Builder& b, const Value& value, Type type) {
  const Value& held = value->flipped ? value->flipped : value;
  return {pointer(Pointer::kRead, storage_of(b, held, type, "factor"), held->count()),
          index(static_cast<int>(value->flip))};
}

}  // namespace

Value matrix_product(Builder& b, const Value& one, const Value& other) {
  if (numeric(b, one)->is_scalar() || numeric(b, other)->is_scalar())
    return elementwise(b, "times", {one, other});
  require_floats(b, one, other, "a matrix product");
  const Type type = float_type(one->type, other->type);
  const Expr inner = one->shape[1];
  const Shape shape = shape_of(one->shape[0], other->shape[1]);
  const Fill multiply = [&](const Symbol& result, const Shape& sizes) {
    check_matrices(b, *one, *other, equal(inner, other->shape[0]),
                   "the inner sizes of a matrix product don't agree");
    Exprs arguments = {pointer(Pointer::kWritten, result, count_of(sizes))};
    for (const Value& operand : {one, other}) {
      for (const Expr& part : factor(b, operand, type)) arguments.push_back(part);
    }
    arguments.insert(arguments.end(), {sizes[0], inner, sizes[1]});
    routine(b, "multiply", Statement::Side::either, arguments);
  };
  if (!ir::same(inner, other->shape[0]) || !is(one->shape[2], 1) || !is(other->shape[2], 1))
    return unless_scalar(b, one, other, "times", is_scalar_now(other), shape, multiply);

  if (is(inner, 1)) return elementwise(b, "times", {one, other});
  if (same(shape, scalar_shape())) {
    const Value terms = elementwise(b, "times", {reshaped(b, one, other->shape), other});
    return reduced(b, terms, Axis(b, terms->shape, 0), "Sum")[0];
  }
  const Symbol result = b.allocate("product", type, count_of(checked_shape(b, shape)));
  multiply(result, shape);
  return stored(b, result, shape);
}

Value matrix_solution(Builder& b, const Value& one, const Value& other) {
  if (numeric(b, one)->is_scalar()) return elementwise(b, "ldivide", {one, other});
  require_floats(b, one, other, "`\\` with a matrix");
  const Expr order = one->shape[0];
  if (is(equal(order, one->shape[1]), 0)) {
    b.refuse_construct("`\\` with a matrix that is not square", "Solve (A' * A) \\ (A' * b).");
  }
  const Fill solve = [&](const Symbol& result, const Shape& sizes) {
    check_matrices(b, *one, *other,
                   both(equal(order, one->shape[1]), equal(order, other->shape[0])),
                   "`\\` needs a square matrix, and as many rows on its right");
    write_all(b, result, other);
    const Symbol factors = copy_of(b, one, result->type, "factors");
    const Symbol is_regular = b.variable("is_regular", truth(true));
    b.add({.kind = Statement::Kind::routine,
           .target = is_regular,
           .operands = {pointer(Pointer::kWritten, result, count_of(sizes)),
                        pointer(Pointer::kWritten, factors, one->count()), order, sizes[1]},
           .text = "solve",
           .side = Statement::Side::host});
    b.check(refer(is_regular), "the matrix of `\\` is singular");
  };
  return unless_scalar(b, one, other, "ldivide", truth(false), other->shape, solve);
}

}  // namespace sil::codegen::lower
