#include "codegen/lower/axis.h"

#include "codegen/lower/arrays.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// Up to this length, as for prod(size(x)), the elements are joined without a loop.
constexpr double kLongestUnrolled = 4;

Value unrolled(Builder& b, const Value& value, const std::string& operation) {
  static const std::map<std::string, std::string> kFunctions = {
      {"Sum", "plus"}, {"Product", "times"}, {"Min", "min"}, {"Max", "max"}};
  Expr joined = value->scalar();
  for (int i = 1; i < value->count()->number; ++i)
    joined = apply(b, kFunctions.at(operation), {joined, value->at(index(i))});
  return scalar(b, joined);
}

}  // namespace

Axis::Axis(Builder& b, const Shape& shape, std::optional<std::size_t> dimension)
    : before(index(1)),
      length(index(1)),
      after(index(1)),
      b_(&b),
      shape_(shape),
      dimension_(dimension) {
  const auto is_one = [&](std::size_t d) { return equal(shape[d], index(1)); };
  if (!dimension_) {
    std::size_t first = 0;
    while (first < 2 && is(shape[first], 1)) ++first;
    const bool is_alone = first == 2 || (is(shape[2], 1) && (first == 1 || is(shape[1], 1)));
    if (is_alone || is(is_one(first), 0)) dimension_ = is(shape[first], 1) ? 0 : first;
  }
  if (dimension_) {
    for (std::size_t d = 0; d < shape.size(); ++d) {
      Expr& part = d < *dimension_ ? before : d == *dimension_ ? length : after;
      part = b.let("size", multiply(part, shape[d]));
    }
    return;
  }
  is_first_ = b.let("is_first", either(negation(is_one(0)), both(is_one(1), is_one(2))));
  is_early_ = is(shape[2], 1) ? truth(true) : either(is_first_, negation(is_one(1)));
  length = b.let("length", select(is_first_, shape[0], select(is_early_, shape[1], shape[2])));
  after = b.let("lines", count_of(shape_with(index(1))));
}

Shape Axis::shape_with(const Expr& new_length) const {
  Shape shape = shape_;
  if (!dimension_) {
    const Expr one = index(1);
    shape = {select(is_first_, new_length, one),
             select(is_first_, shape_[1], select(is_early_, new_length, one)),
             select(is_early_, shape_[2], new_length)};
  } else if (*dimension_ < shape.size()) {
    shape[*dimension_] = new_length;
  } else if (!is(new_length, 1)) {
    b_->refuse_construct("more than three dimensions", "Fold two of them into one.");
  }
  for (Expr& size : shape) size = b_->let("size", size);
  return shape;
}

Position Axis::position(const Expr& earlier, const Expr& along, const Expr& later) const {
  Position at{add(earlier, multiply(add(along, multiply(later, length)), before))};
  if (dimension_ == 1) at.subscripts = {earlier, along, later};
  if (dimension_ == 0 && is(shape_[2], 1)) at.subscripts = {along, later, index(0)};
  return at;
}

Values reduced(Builder& b, const Value& value, const Axis& axis, const std::string& operation,
               bool places) {
  const Shape shape = axis.shape_with(index(1));
  const bool is_scalar = same(shape, scalar_shape());
  const double length = number_of(axis.length).value_or(0);
  if (is_scalar && !places && length >= 1 && length <= kLongestUnrolled)
    return {unrolled(b, value, operation)};

  const Expr count = count_of(checked_shape(b, shape));
  Statement reduce{.kind = Statement::Kind::reduce,
                   .target = b.allocate("reduced", value->type, count, is_scalar),
                   .operands = {nullptr},
                   .text = places ? "PlaceOf" + operation : operation};
  const Symbol found = places ? b.allocate("places", kDouble, count, is_scalar) : nullptr;
  Exprs iterations;
  for (const auto& [name, size] :
       {std::pair("before", axis.before), std::pair("along", axis.length),
        std::pair("after", axis.after)}) {
    reduce.operands.push_back(refer(b.counter(name, size)));
    iterations.push_back(is(size, 1) ? index(0) : reduce.operands.back());
  }
  if (found) reduce.operands.push_back(refer(found));
  reduce.body = b.nested([&] {
    reduce.operands[0] = value->element(axis.position(iterations[0], iterations[1], iterations[2]));
  });
  const Symbol joined = reduce.target;
  b.add(std::move(reduce));
  Values results = {stored(b, joined, shape)};
  if (found) results.push_back(stored(b, found, shape));
  return results;
}

}  // namespace sil::codegen::lower
