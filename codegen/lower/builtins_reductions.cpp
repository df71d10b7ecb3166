#include "codegen/lower/arrays.h"
#include "codegen/lower/axis.h"
#include "codegen/lower/builtins.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/routines.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// Without a dimension, 0 by 0 is reduced to one number, as an empty column is.
Value with_void_as_column(const Call& call) {
  Value value = call.array(0);
  Shape shape = value->shape;
  const Expr is_void =
      both(both(equal(shape[0], index(0)), equal(shape[1], index(0))), equal(shape[2], index(1)));
  if (call.has(1) || is(is_void, 0)) return value;
  shape[1] = call.b.let("columns", select(is_void, index(1), shape[1]));
  return reshaped(call.b, value, shape);
}

// sum, prod and mean, which give doubles for integers.
Values accumulate(const Call& call) {
  call.expect(1, 2);
  Builder& b = call.b;
  const Value value = converted(b, with_void_as_column(call), float_type(call.array(0)->type));
  const Axis axis(b, value->shape, call.dimension(1));
  Values total = reduced(b, value, axis, call.name == "prod" ? "Product" : "Sum");
  if (call.name != "mean") return total;
  return {elementwise(b, "rdivide", {total[0], whole_scalar(b, axis.length)})};
}

// NaN is not true for `any`, and not false for `all`.
Values quantify(const Call& call) {
  call.expect(1, 2);
  Builder& b = call.b;
  const bool is_any = call.name == "any";
  const Value truths = map(b, {with_void_as_column(call)}, 1, [&b, is_any](const Exprs& x) {
    const Expr value = b.let("value", x[0]);
    const Expr is_set = apply(b, "ne", {value, constant(0, kDouble)});
    return is_any ? both(is_set, negation(apply(b, "isnan", {value}))) : is_set;
  });
  return reduced(b, truths, Axis(b, truths->shape, call.dimension(1)), is_any ? "Max" : "Min");
}

Values extreme(const Call& call) {
  call.expect(1, 3);
  Builder& b = call.b;
  if (call.arguments.size() == 2) return {elementwise(b, call.name, call.arguments)};
  if (!call.omits(1)) b.refuse(call.name + " with a dimension needs [] as its second argument");
  const Value value = call.array(0);
  require_ordered(b, value->type);
  const Axis axis(b, value->shape, call.dimension(2));
  b.check(less(index(0), axis.length), call.name + " is taken over no elements");
  return reduced(b, value, axis, call.name == "min" ? "Min" : "Max", call.results > 1);
}

Values cumsum(const Call& call) {
  call.expect(1, 2);
  Builder& b = call.b;
  const Value value = call.array(0);
  if (is_integer(value->type.of))
    b.refuse_construct("cumsum of integers", "Convert them to double first.");
  const Axis axis(b, value->shape, call.dimension(1));
  const Symbol sums = copy_of(b, value, float_type(value->type), "sums");
  routine(b, "accumulate", Statement::Side::either,
          {pointer(Pointer::kWritten, sums, value->count()), axis.before, axis.length, axis.after});
  return {stored(b, sums, value->shape)};
}

}  // namespace

void add_reductions(Builtins& builtins) {
  builtins.insert({{"sum", accumulate},
                   {"prod", accumulate},
                   {"mean", accumulate},
                   {"any", quantify},
                   {"all", quantify},
                   {"min", extreme},
                   {"max", extreme},
                   {"cumsum", cumsum}});
}

}  // namespace sil::codegen::lower
