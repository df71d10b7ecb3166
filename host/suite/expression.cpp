#include "host/suite/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/suite/operation.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

using Operation = Expression::Operation;
using vectors::as_double;
using vectors::Whole;

bool is_leaf(Operation operation) {
  return operation == Operation::literal || operation == Operation::name;
}

bool is_true(const Number& number) { return as_double(number) != 0; }

// The operations that whole numbers and doubles have in common. A prefix operation ignores `b`.
template <class T>
std::optional<T> apply_common(Operation operation, T a, T b) {
  switch (operation) {
    case Operation::negate: return -a;
    case Operation::logical_not: return a == 0;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::less: return a < b;
    case Operation::less_equal: return a <= b;
    case Operation::greater: return a > b;
    case Operation::greater_equal: return a >= b;
    case Operation::equal: return a == b;
    case Operation::not_equal: return a != b;
    case Operation::min: return std::min(a, b);
    case Operation::max: return std::max(a, b);
    default: return std::nullopt;
  }
}

// The operands have at most 64 bits. Absent if the result has more than 127.
std::optional<Whole> apply_whole(Operation operation, Whole a, Whole b) {
  Whole product = 0;
  switch (operation) {
    case Operation::multiply:
      return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
    case Operation::divide: return a / b;
    case Operation::remainder: return a % b;
    case Operation::ceil_div: return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
    case Operation::shift_left: return apply_whole(Operation::multiply, a, Whole{1} << b);
    case Operation::shift_right: return a >> b;
    case Operation::complement: return ~a;
    case Operation::bit_and: return a & b;
    case Operation::bit_xor: return a ^ b;
    case Operation::bit_or: return a | b;
    default: return apply_common(operation, a, b);
  }
}

// Absent for an operation that needs whole numbers.
std::optional<double> apply_real(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::ceil_div: return std::ceil(a / b);
    default: return apply_common(operation, a, b);
  }
}

}  // namespace

Expression::Expression(std::string_view text, Arithmetic arithmetic,
                       std::span<const std::string> names)
    : text_(trimmed(text)),
      arithmetic_(arithmetic),
      nodes_(parse_expression(text_, arithmetic, names)) {}

std::int64_t Expression::integer(std::span<const Number> values) const {
  return std::get<std::int64_t>(number(values));
}

Number Expression::number(std::span<const Number> values) const {
  return evaluate(nodes_.size() - 1, values);
}

Number Expression::evaluate(std::size_t index, std::span<const Number> values) const {
  const Node& node = nodes_.at(index);
  const Operation operation = node.operation;
  const bool real = arithmetic_ == Arithmetic::real;
  const auto mistake = [&](std::string_view cause) {
    return Mistake(fmt::format("{} in {}", cause, in_quotes(text_)));
  };

  if (operation == Operation::literal) return node.literal;
  if (operation == Operation::name) {
    const Number& value = values[node.left];
    if (real || std::holds_alternative<std::int64_t>(value)) return value;
    if (!vectors::holds(Scalar::i64, value)) throw mistake(node.name + " is not a 64-bit integer");
    return vectors::number_of(*vectors::as_whole(value));
  }

  const Number a = evaluate(node.left, values);
  if (operation == Operation::square_root) {
    if (!(as_double(a) >= 0)) throw mistake("the root of " + vectors::text_of(a));
    return std::sqrt(as_double(a));
  }
  if (operation == Operation::logical_and || operation == Operation::logical_or) {
    const bool decided = is_true(a) == (operation == Operation::logical_or);
    return std::int64_t{is_true(decided ? a : evaluate(node.right, values))};
  }
  const Number b = node.right == node.left ? a : evaluate(node.right, values);

  const bool divides = operation == Operation::divide || operation == Operation::remainder ||
                       operation == Operation::ceil_div;
  if (divides && !is_true(b)) throw mistake("division by zero");
  const bool shifts = operation == Operation::shift_left || operation == Operation::shift_right;
  if (shifts && (as_double(b) < 0 || as_double(b) > 63)) {
    throw mistake("a shift by " + vectors::text_of(b));
  }

  // Doubles go first, so that -0.0 keeps its sign.
  const auto in_doubles = [&] { return apply_real(operation, as_double(a), as_double(b)); };
  if (std::holds_alternative<double>(a) || std::holds_alternative<double>(b)) {
    if (const std::optional<double> result = in_doubles()) {
      // Machines differ in the sign that they give a new NaN.
      return std::isnan(*result) ? std::nan("") : *result;
    }
  }
  const std::optional<Whole> whole_a = vectors::as_whole(a);
  const std::optional<Whole> whole_b = vectors::as_whole(b);
  if (!whole_a || !whole_b) throw mistake("an operator needs whole numbers");
  if (real && operation == Operation::divide && *whole_a % *whole_b != 0) return *in_doubles();

  const std::optional<Whole> result = apply_whole(operation, *whole_a, *whole_b);
  if (result && (real || *result == static_cast<std::int64_t>(*result))) {
    return vectors::number_of(*result);
  }
  throw mistake("overflow");
}

std::vector<std::size_t> Expression::names_used() const {
  std::vector<std::size_t> used;
  for (const Node& node : nodes_) {
    if (node.operation == Operation::name && std::count(used.begin(), used.end(), node.left) == 0) {
      used.push_back(node.left);
    }
  }
  return used;
}

Expression Expression::part(std::size_t root) const {
  std::size_t first = root;
  while (!is_leaf(nodes_[first].operation)) first = nodes_[first].left;
  Expression result;
  result.text_ = text_;
  result.arithmetic_ = arithmetic_;
  for (std::size_t i = first; i <= root; ++i) {
    Node& node = result.nodes_.emplace_back(nodes_[i]);
    if (is_leaf(node.operation)) continue;
    node.left -= first;
    node.right -= first;
  }
  return result;
}

std::vector<Expression> Expression::conditions() const {
  const Node& root = nodes_.back();
  if (root.operation != Operation::logical_and) return {*this};
  std::vector<Expression> all = part(root.left).conditions();
  for (Expression& each : part(root.right).conditions()) all.push_back(std::move(each));
  return all;
}

std::vector<std::int64_t> Expression::parts(std::span<const Number> values) const {
  std::vector<std::int64_t> all;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    try {
      all.push_back(std::get<std::int64_t>(evaluate(i, values)));
    } catch (const Mistake&) {
      // It may be one that `&&` or `||` guards.
    }
  }
  return all;
}

}  // namespace sil::suite
