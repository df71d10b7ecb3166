// Built-ins that rearrange elements.
#include <algorithm>

#include "codegen/lower/arrays.h"
#include "codegen/lower/builtins.h"
#include "codegen/lower/operators.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

constexpr std::size_t kMostArguments = 1000;

// Element `place` of the result is that of `value` whose subscript d is `source(place[d], d)`.
Value rearranged(Builder& b, const Value& value, const Shape& shape,
                 const std::function<Expr(const Expr&, std::size_t)>& source) {
  const auto element = [&b, value, shape, source](const Position& at) {
    Shape place = at.subscripts_in(b, shape);
    for (std::size_t d = 0; d < place.size(); ++d) place[d] = b.let("from", source(place[d], d));
    return value->element({.subscripts = place});
  };
  return delayed(b,
                 {.type = value->type,
                  .shape = shape,
                  .element = element,
                  .cost = 1,
                  .is_linear = false,
                  .is_aligned = false},
                 {value});
}

Values reshape(const Call& call) {
  call.expect(2, kMostArguments);
  Builder& b = call.b;
  const Expr count = call.array(0)->count();
  Call known = call;
  std::optional<std::size_t> open;
  for (std::size_t i = 1; i < call.arguments.size() && call.has(2); ++i) {
    if (!call.omits(i)) continue;
    if (open) b.refuse("reshape can work out only one size");
    open = i - 1;
    known.arguments[i] = whole_scalar(b, index(1));
  }
  Exprs sizes = known.whole_numbers(1, call.arguments.size());
  if (sizes.size() < 2) b.refuse("reshape needs at least two sizes");
  for (const Expr& size : sizes) b.check(at_most(index(0), size), "a size for reshape is negative");
  if (open) {
    const Expr others = count_of(checked_shape(b, call.padded(sizes)));
    b.check(less(index(0), others), "reshape can't work out a size beside one that is 0");
    sizes[*open] = ir::same(others, count) ? index(1) : quotient(count, others);
  }
  const Shape shape = checked_shape(b, call.padded(sizes));
  b.check(equal(count_of(shape), count), "reshape can't change the number of elements");
  return {reshaped(b, call.array(0), shape)};
}

Values repmat(const Call& call) {
  call.expect(2, kMostArguments);
  Value value = call.array(0);
  if (value->cost > kWorthStoring) value = in_memory(call.b, value, "tile");
  const Shape times = call.shape(1, call.arguments.size());
  Shape shape;
  for (std::size_t d = 0; d < shape.size(); ++d) shape[d] = multiply(value->shape[d], times[d]);
  shape = checked_shape(call.b, shape);
  if (value->is_scalar()) return {filled(call.b, shape, value->scalar())};
  return {rearranged(call.b, value, shape, [value, times](const Expr& at, std::size_t d) {
    return is(times[d], 1) ? at : remainder(at, value->shape[d]);
  })};
}

Values permute(const Call& call) {
  call.expect(2, 2);
  std::vector<std::size_t> order;
  for (const Expr& each : call.whole_numbers(1, 2)) {
    if (!number_of(each)) {
      call.b.refuse_construct("an order for permute that is not constant",
                              "Write it out: [2 1 3].");
    }
    order.push_back(static_cast<std::size_t>(std::max(each->number, 0.0)) - 1);
  }
  if (order.size() > 3)
    call.b.refuse_construct("more than three dimensions", "Fold two of them into one.");
  if (order.size() == 2) {
    call.b.check(equal(call.array(0)->shape[2], index(1)), "the order for permute is too short");
    order.push_back(2);
  }
  constexpr std::array<std::size_t, 3> kAll = {0, 1, 2};
  if (!std::is_permutation(order.begin(), order.end(), kAll.begin(), kAll.end()))
    call.b.refuse("the order for permute must have each dimension once");
  return {permuted(call.b, call.array(0), {order[0], order[1], order[2]})};
}

Values cat(const Call& call) {
  call.expect(1, kMostArguments);
  const std::size_t dimension = *call.dimension(0);
  if (dimension > 2)
    call.b.refuse_construct("more than three dimensions", "Fold two of them into one.");
  return {concatenated(call.b, {call.arguments.begin() + 1, call.arguments.end()}, dimension)};
}

Values fftshift(const Call& call) {
  call.expect(1, 2);
  const Shape shape = call.array(0)->shape;
  const auto source = [shape, only = call.dimension(1)](const Expr& at, std::size_t d) {
    if (only.value_or(d) != d || is(shape[d], 1)) return at;
    const Expr back = subtract(at, floor_divide(shape[d], 2));
    return select(less(back, index(0)), add(back, shape[d]), back);
  };
  return {rearranged(call.b, call.array(0), shape, source)};
}

}  // namespace

void add_shapes(Builtins& builtins) {
  builtins.insert({{"reshape", reshape},
                   {"repmat", repmat},
                   {"permute", permute},
                   {"cat", cat},
                   {"fftshift", fftshift}});
}

}  // namespace sil::codegen::lower
