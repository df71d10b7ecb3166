#include "codegen/ir/arithmetic.h"

#include "codegen/ir/bounds.h"
#include "codegen/ir/polynomial.h"

namespace sil::codegen::ir {
namespace {

Expr simplified(const std::string& sign, const Expr& one, const Expr& other) {
  const Expr plain = call(sign, kIndex, {one, other});
  if (const auto number = polynomial_of(plain, Reach::indices).number()) return index(*number);
  const Expr expanded = expr_of(polynomial_of(plain, Reach::surface), kIndex);
  return expanded->key.size() <= plain->key.size() ? expanded : plain;
}

bool is_at_most(const Expr& one, const Expr& other, double margin = 0) {
  return is_never_negative(polynomial_of(other, Reach::indices) -
                               polynomial_of(one, Reach::indices) - constant_polynomial(margin),
                           Reach::indices);
}

}  // namespace

Expr add(const Expr& one, const Expr& other) { return simplified("+", one, other); }
Expr subtract(const Expr& one, const Expr& other) { return simplified("-", one, other); }
Expr multiply(const Expr& one, const Expr& other) {
  return is(one, 1) ? other : is(other, 1) ? one : simplified("*", one, other);
}

Expr minimum(const Expr& one, const Expr& other) {
  if (is_at_most(one, other)) return one;
  return is_at_most(other, one) ? other : call("min", kIndex, {one, other});
}

Expr maximum(const Expr& one, const Expr& other) {
  if (is_at_most(other, one)) return one;
  return is_at_most(one, other) ? other : call("max", kIndex, {one, other});
}

Expr floor_divide(const Expr& dividend, double divisor) {
  if (divisor == 1) return dividend;
  if (const auto number = number_of(dividend)) return index(std::floor(*number / divisor));
  return call("floor_div", kIndex, {dividend, index(divisor)});
}

Expr quotient(const Expr& offset, const Expr& size) {
  if (is(size, 1)) return offset;
  if (is(size, 0) || is(offset, 0) || is_at_most(offset, size, 1)) return index(0);
  if (number_of(offset) && number_of(size)) return floor_divide(offset, size->number);
  return call("quotient", kIndex, {offset, size});
}

Expr remainder(const Expr& offset, const Expr& size) {
  if (is(size, 1) || is(size, 0) || is(offset, 0)) return index(0);
  if (is_at_most(offset, size, 1)) return offset;
  if (number_of(offset) && number_of(size)) return index(std::fmod(offset->number, size->number));
  return call("remainder", kIndex, {offset, size});
}

bool same(const Expr& one, const Expr& other) {
  return (polynomial_of(one, Reach::indices) - polynomial_of(other, Reach::indices)).terms.empty();
}

Expr equal(const Expr& one, const Expr& other) {
  if (same(one, other)) return truth(true);
  if (is_at_most(one, other, 1) || is_at_most(other, one, 1)) return truth(false);
  return call("==", kLogical, {one, other});
}

Expr less(const Expr& one, const Expr& other) {
  if (is_at_most(one, other, 1)) return truth(true);
  return is_at_most(other, one) ? truth(false) : call("<", kLogical, {one, other});
}

Expr at_most(const Expr& one, const Expr& other) {
  if (is_at_most(one, other)) return truth(true);
  return is_at_most(other, one, 1) ? truth(false) : call("<=", kLogical, {one, other});
}

Expr negation(const Expr& condition) {
  if (number_of(condition)) return truth(condition->number == 0);
  if (condition->is_call("!")) return condition->operands[0];
  if (condition->is_call("==")) return call("!=", kLogical, condition->operands);
  if (condition->is_call("!=")) return call("==", kLogical, condition->operands);
  return call("!", kLogical, {condition});
}

Expr both(const Expr& one, const Expr& other) {
  if (is(one, 0) || is(other, 1) || one->key == other->key) return one;
  return is(one, 1) || is(other, 0) ? other : call("&&", kLogical, {one, other});
}

Expr either(const Expr& one, const Expr& other) {
  if (is(one, 1) || is(other, 0) || one->key == other->key) return one;
  return is(one, 0) || is(other, 1) ? other : call("||", kLogical, {one, other});
}

Expr select(const Expr& condition, const Expr& yes, const Expr& no) {
  if (number_of(condition)) return is(condition, 0) ? no : yes;
  if (yes->key == no->key) return yes;
  Expr chosen = call("?:", yes->type, {condition, yes, no});
  if (yes->type != kDouble || !whole_of(yes) || !whole_of(no)) return chosen;
  return with_whole(chosen, select(condition, whole_of(yes), whole_of(no)));
}

}  // namespace sil::codegen::ir
