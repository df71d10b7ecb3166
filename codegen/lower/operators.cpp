#include "codegen/lower/operators.h"

#include <algorithm>

#include "codegen/lower/arrays.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

Value transposed(Builder& b, const Value& value, bool conjugates) {
  const Shape& shape = plain(b, value)->shape;
  b.check(equal(shape[2], index(1)), "only a matrix can be transposed");
  const Value matrix = reshaped(b, value, shape_of(shape[0], shape[1]));
  conjugates &= value->type.is_complex;
  const Value turned = permuted(b, matrix, {1, 0, 2});
  Array array = *(conjugates ? elementwise(b, "conj", {turned}) : turned);
  if (!array.is_scalar() && !array.storage) {
    array.flipped = matrix;
    array.flip = conjugates ? Array::Flip::conjugated : Array::Flip::transposed;
  }
  return share(std::move(array));
}

Value only_scalar(Builder& b, const Value& value, const std::string& sign) {
  if (numeric(b, value)->is_scalar()) return value;
  if (is(equal(plain(b, value)->count(), index(1)), 0) || value->first) {
    b.refuse_construct("`" + sign + "` with a matrix", "Write `." + sign + "` for each element.");
  }
  return scalar(b, scalar_in(b, value, "this operand of `" + sign + "`, unlike `." + sign + "`,"));
}

Expr whole_count(const Expr& first, const Expr& step, const Expr& limit) {
  if (step->number == 0) return index(0);
  const Expr span = step->number > 0 ? subtract(limit, first) : subtract(first, limit);
  return maximum(add(floor_divide(span, std::abs(step->number)), index(1)), index(0));
}

}  // namespace

Value elementwise(Builder& b, const std::string& name, const Values& operands) {
  const bool squares = name == "power" && operands[1]->is_scalar() && operands[1]->element &&
                       is(operands[1]->scalar(), 2);
  return map(b, operands, squares ? 1 : scalar_function(name)->cost,
             [&b, name](const Exprs& elements) { return apply(b, name, elements); });
}

Value operate(Builder& b, const std::string& sign, const Values& operands) {
  static const std::map<std::string, std::string> kUnary = {
      {"+", "uplus"}, {"-", "uminus"}, {"~", "not"}};
  static const std::map<std::string, std::string> kBinary = {
      {"+", "plus"},   {"-", "minus"}, {".*", "times"}, {"./", "rdivide"}, {".\\", "ldivide"},
      {".^", "power"}, {"==", "eq"},   {"~=", "ne"},    {"<", "lt"},       {"<=", "le"},
      {">", "gt"},     {">=", "ge"},   {"&", "and"},    {"|", "or"}};
  const Value& one = operands.front();
  const Value& other = operands.back();
  if (sign == ":") return range(b, operands);
  if (sign.ends_with('\'')) return transposed(b, one, sign == "'");
  if (sign == "*") return matrix_product(b, one, other);
  if (sign == "\\") return matrix_solution(b, one, other);
  if (sign == "/") return elementwise(b, "rdivide", {one, only_scalar(b, other, sign)});
  if (sign == "^")
    return elementwise(b, "power", {only_scalar(b, one, sign), only_scalar(b, other, sign)});
  return elementwise(b, (operands.size() == 1 ? kUnary : kBinary).at(sign), operands);
}

Value range(Builder& b, const Values& operands) {
  Exprs given;
  Type type = kDouble;
  for (const Value& operand : operands) {
    given.push_back(scalar_in(b, operand, "each operand of `:`"));
    require_real(b, operand->type, "`:`");
    type = arithmetic_type(b, type, operand->type);
  }
  if (given.size() == 2) given.insert(given.begin() + 1, constant(1, kDouble));
  const Type computed = float_type(type);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (is_integer(type.of)) {
      const Expr whole = whole_in(b, given[i], "each operand of a range of integers");
      const ClassFacts& room = facts_of(type.of);
      if (i != 1) {
        b.check(both(at_most(index(room.lowest), whole), at_most(whole, index(room.highest))),
                "a range goes beyond its integer class");
      }
      given[i] = whole;
    }
    given[i] = b.let(i == 0 ? "first" : i == 1 ? "step" : "limit", cast(given[i], computed));
  }
  const bool is_exact = computed == kDouble;
  const Expr first = is_exact ? whole_of(given[0]) : nullptr;
  const Expr step = is_exact ? whole_of(given[1]) : nullptr;
  const Expr limit = is_exact ? whole_of(given[2]) : nullptr;
  Expr count;
  if (first && step && limit && number_of(step)) {
    count = whole_count(first, step, limit);
  } else {
    b.check(call("is_range", kLogical, given), "a range has NaN, or an infinite start");
    count = call("range_count", kIndex, given);
  }
  Array array{.type = type, .shape = shape_of(index(1), b.let("count", count))};
  array.element = [=, shape = array.shape](const Position& at) {
    const Expr iteration = at.offset_in(shape);
    if (first && step) return cast(add(first, multiply(iteration, step)), type);
    return call("range_element", type, {given[0], given[1], given[2], iteration});
  };
  array.first = cast(given[0], kDouble);
  array.step = cast(given[1], kDouble);
  return share(std::move(array));
}

Value permuted(Builder& b, const Value& value, std::array<std::size_t, 3> order) {
  Shape shape;
  std::vector<std::size_t> moved;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    shape[d] = plain(b, value)->shape[order[d]];
    if (!is(shape[d], 1)) moved.push_back(order[d]);
  }
  if (std::is_sorted(moved.begin(), moved.end())) return reshaped(b, value, shape);
  const auto element = [&b, value, order, shape](const Position& at) {
    const Shape given = at.subscripts_in(b, shape);
    Shape place;
    for (std::size_t d = 0; d < place.size(); ++d) place[order[d]] = given[d];
    return value->element({.subscripts = place});
  };
  return delayed(b,
                 {.type = value->type,
                  .shape = shape,
                  .element = element,
                  .is_linear = false,
                  .is_aligned = false},
                 {value});
}

}  // namespace sil::codegen::lower
