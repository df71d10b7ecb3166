// What the walker's binary operators give.
#include "host/init/symbolic/probes.h"
#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

constexpr std::size_t kMostGuards = 32;

Guards joined(Guards a, const Guards& b) {
  if (a.size() + b.size() <= kMostGuards) a.insert(a.end(), b.begin(), b.end());
  return a;
}

// i - i / w * w is i % w.
Polynomial difference(const Polynomial& a, const Polynomial& b) {
  for (const auto& [name, step] : steps_of(b)) {
    const Factor atom = step.variable.atom();
    if (atom && atom->kind == Atom::Kind::quotient && atom->operands[0] == a &&
        step.variable * atom->operands[1] == b)
      return modulo(a, atom->operands[1]);
  }
  return a - b;
}

Polynomial masked(const Polynomial& a, const Polynomial& mask) {
  if (a.constant() && mask.constant()) return a.constant_term() & mask.constant_term();
  if (!mask.is_uniform() || (a.constant() && !mask.constant()))
    return a.is_uniform() ? masked(mask, a) : Polynomial();
  // ~31 clears the low bits, and 31 keeps them.
  if (never_exceeds(mask, -1)) return quotient(a, 0 - mask) * (0 - mask);
  return modulo(a, mask + 1);
}

Value real_result(const Value& a, const std::string& sign, const Value& b) {
  Value result{.type = {.name = "float", .kind = ValueType::Kind::real}};
  if (a.number.varies() || b.number.varies()) return result;
  if (sign == "*" || sign == "/") {
    result.number = a.number * (sign == "*" ? b.number : b.divisor);
    result.divisor = a.divisor * (sign == "*" ? b.divisor : b.number);
  } else if (sign == "+" || sign == "-") {
    result.number = a.number * b.divisor + b.number * a.divisor * (sign == "+" ? 1 : -1);
    result.divisor = a.divisor * b.divisor;
  }
  return result;
}

}  // namespace

Value Walker::applied(const Value& a, const std::string& sign, const Value& b) {
  steps_left_ -= static_cast<std::int64_t>(a.number.terms().size() * b.number.terms().size());
  if (sign == "&&" || sign == "||" || sign.ends_with('=') || sign == "<" || sign == ">")
    return compared(a, sign, b);
  // On conditions, these are the logical ones.
  if ((sign == "&" || sign == "|") && !(a.if_true.empty() && a.if_false.empty()))
    return compared(a, sign + sign, b);
  if (b.type.pointers > 0) return a.type.pointers > 0 ? integer_value({}) : applied(b, sign, a);
  if (a.type.pointers > 0) {
    Value moved = a;
    const bool is_vague = !b.number.is_known() && a.array && goal_ == Goal::accesses;
    moved.number = a.number + (is_vague ? new_variable() : b.number) * a.type.stride() *
                                  (sign == "-" ? -1 : 1);
    return moved;
  }
  if (a.type.kind == ValueType::Kind::real || b.type.kind == ValueType::Kind::real)
    return real_result(a, sign, b);
  const auto definite = [&](const Value& value) {
    const bool is_vague = !value.number.is_known() && value.type.kind == ValueType::Kind::integer;
    return is_vague && goal_ == Goal::accesses ? new_variable() : value.number;
  };
  const Polynomial x = definite(a);
  const Polynomial y = definite(b);
  if (sign == "+") return integer_value(x + y);
  if (sign == "-") return integer_value(difference(x, y));
  if (sign == "*") return integer_value(x * y);
  if (sign == "/") return integer_value(quotient(x, y));
  if (sign == "%") return integer_value(modulo(x, y));
  if (sign == "<<") return integer_value(x * power_of_two(y));
  if (sign == ">>") return integer_value(quotient(x, power_of_two(y)));
  if (sign == "&") return integer_value(masked(x, y));
  if (x.constant() && y.constant()) {
    return integer_value(sign == "|" ? x.constant_term() | y.constant_term()
                                     : x.constant_term() ^ y.constant_term());
  }
  return integer_value({});
}

Value Walker::compared(const Value& a, const std::string& sign, const Value& b) {
  const Polynomial x = as_condition(a).number;
  const Polynomial y = as_condition(b).number;
  if (a.array && b.array) return integer_value({});
  Value result = integer_value(comparison(x, sign, y));
  if (sign == "&&") {
    result.if_true = joined(a.if_true, b.if_true);
    if (x.constant() || y.constant()) result.if_false = joined(a.if_false, b.if_false);
  } else if (sign == "||") {
    result.if_false = joined(a.if_false, b.if_false);
    if (x.constant() || y.constant()) result.if_true = joined(a.if_true, b.if_true);
  } else if (sign == "==" || sign == "!=") {
    result.if_true = joined(guards_from(x, y), guards_from(y, x));
    // What is not the last is before it.
    if (x.varies() && largest_value(x, guards_) == y) result.if_false = guards_from(x, y - 1);
    if (sign == "!=") std::swap(result.if_true, result.if_false);
  } else {
    const Polynomial& low = sign[0] == '<' ? x : y;
    const Polynomial& high = sign[0] == '<' ? y : x;
    const int gap = sign.size() == 1 ? 1 : 0;
    result.if_true = guards_from(low + gap, high);
    result.if_false = guards_from(high + (1 - gap), low);
  }
  return result;
}

Value Walker::tracked(Value value) {
  const auto found = tracked_.find(value.number.constant().value_or(0));
  if (found != tracked_.end() && value.type.pointers == 0) value.number = found->second;
  return value;
}

}  // namespace sil::init
