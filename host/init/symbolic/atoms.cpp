#include "host/init/symbolic/atoms.h"

#include <algorithm>
#include <numeric>

namespace sil::init {
namespace {

using Kind = Atom::Kind;

constexpr std::size_t kLongestKey = 400;

std::string operand_text(const Polynomial& operand) {
  if (const Factor only = operand.atom()) return only->key;
  return operand.constant() >= 0 ? operand.text() : "(" + operand.text() + ")";
}

std::string infix(const Polynomial& a, const std::string& sign, const Polynomial& b) {
  return "(" + operand_text(a) + " " + sign + " " + operand_text(b) + ")";
}

Polynomial make_atom(Kind kind, std::string key, std::vector<Polynomial> operands,
                     std::string name = "") {
  if (key.size() > kLongestKey) return {};
  unsigned serial = 0;
  for (const Polynomial& operand : operands) {
    if (!operand.is_known()) return {};
    for_each_atom(operand, [&](const Factor& each) { serial = std::max(serial, each->serial); });
  }
  return Polynomial::of(std::make_shared<const Atom>(
      Atom{kind, std::move(name), std::move(operands), std::move(key), serial}));
}

Polynomial make_call(Kind kind, const std::string& name, const Polynomial& a, const Polynomial& b) {
  return make_atom(kind, name + "(" + a.text() + ", " + b.text() + ")", {a, b});
}

Polynomial rebuilt(const Atom& atom, const std::vector<Polynomial>& operands) {
  switch (atom.kind) {
    case Kind::quotient: return quotient(operands[0], operands[1]);
    case Kind::ceiling: return ceiling(operands[0], operands[1]);
    case Kind::remainder: return modulo(operands[0], operands[1]);
    case Kind::minimum: return minimum(operands[0], operands[1]);
    case Kind::maximum: return maximum(operands[0], operands[1]);
    case Kind::power: return power_of_two(operands[0]);
    case Kind::comparison: return comparison(operands[0], atom.name, operands[1]);
    default: return choice(operands[0], operands[1], operands[2]);
  }
}

}  // namespace

Polynomial symbol(const std::string& name) { return make_atom(Kind::symbol, name, {}, name); }

Polynomial variable(unsigned serial, const Polynomial& limit) {
  return Polynomial::of(std::make_shared<const Atom>(
      Atom{Kind::variable, "", {limit}, "@" + std::to_string(serial), serial}));
}

Polynomial quotient(const Polynomial& a, const Polynomial& b) {
  if (!a.is_known() || b.terms().empty()) return {};
  if (a.constant() && b.constant()) return a.constant_term() / b.constant_term();
  if (Polynomial whole = exact_quotient(a, b); whole.is_known()) return whole;
  // (n + b - 1) / b and (n - 1) / b.
  const std::int64_t next = a.constant_term() + 1;
  if (!a.varies() && (b.constant() ? next % b.constant_term() == 0 : next == b.constant_term()))
    return ceiling(a + 1, b) - 1;
  if (const Factor inner = a.atom(); inner && inner->kind == Kind::quotient && !a.varies())
    return quotient(inner->operands[0], inner->operands[1] * b);
  return make_atom(Kind::quotient, infix(a, "/", b), {a, b});
}

Polynomial ceiling(const Polynomial& a, const Polynomial& b) {
  if (!a.is_known() || b.terms().empty() || b.constant_term() < 0) return {};
  if (a.constant() && b.constant())
    return (a.constant_term() + b.constant_term() - 1) / b.constant_term();
  if (Polynomial whole = exact_quotient(a, b); whole.is_known()) return whole;
  if (b.constant() > 1 && a.constant_term() == 1 - b.constant_term()) return quotient(a + b - 1, b);
  if (const std::int64_t common = std::gcd(a.content(), b.content()); common > 1)
    return ceiling(exact_quotient(a, common), exact_quotient(b, common));
  for (const Factor& factor : b.terms()[0].factors) {
    const Polynomial top = exact_quotient(a, Polynomial::of(factor));
    const Polynomial bottom = exact_quotient(b, Polynomial::of(factor));
    if (top.is_known() && bottom.is_known()) return ceiling(top, bottom);
  }
  const Polynomial multiples = terms_where(a, [&](const Term& term) {
    return term.coefficient > 0 && exact_quotient(Polynomial::of(term), b).is_known();
  });
  const Polynomial rest = a - multiples;
  if (multiples != 0 && rest.constant() && b.constant())
    return exact_quotient(multiples, b) +
           (rest.constant() > 0 ? ceiling(rest, b) : quotient(rest, b));
  if (multiples != 0 && !rest.terms().empty() && rest.terms()[0].coefficient > 0)
    return exact_quotient(multiples, b) + ceiling(rest, b);
  if (b.terms().size() > 1 && (a - b).terms().size() < a.terms().size())
    return ceiling(a - b, b) + 1;
  if (const Factor inner = a.atom(); inner && inner->kind == Kind::ceiling)
    return ceiling(inner->operands[0], inner->operands[1] * b);
  return make_call(Kind::ceiling, "ceil_div", a, b);
}

Polynomial modulo(const Polynomial& a, const Polynomial& b) {
  if (!a.is_known() || b.terms().empty()) return {};
  if (a.constant() && b.constant()) return a.constant_term() % b.constant_term();
  if (exact_quotient(a, b).is_known()) return 0;
  if (b.constant() && a.constant_term() != 0 && a.constant_term() % b.constant_term() == 0)
    return modulo(a - a.constant_term(), b);
  return make_atom(Kind::remainder, infix(a, "%", b), {a, b});
}

Polynomial minimum(const Polynomial& a, const Polynomial& b) {
  if (const auto lead = (a - b).constant()) return *lead < 0 ? a : b;
  return make_call(Kind::minimum, "min", a, b);
}

Polynomial maximum(const Polynomial& a, const Polynomial& b) {
  if (const auto lead = (a - b).constant()) return *lead < 0 ? b : a;
  return make_call(Kind::maximum, "max", a, b);
}

Polynomial power_of_two(const Polynomial& exponent) {
  if (const auto bits = exponent.constant())
    return *bits >= 0 && *bits < 62 ? Polynomial(std::int64_t{1} << *bits) : Polynomial();
  return make_atom(Kind::power, infix(1, "<<", exponent), {exponent});
}

Polynomial comparison(const Polynomial& a, const std::string& sign, const Polynomial& b) {
  if (sign == "&&" || sign == "||") {
    for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      if (!one->constant()) continue;
      return (*one != 0) == (sign == "||") ? Polynomial(sign == "||" ? 1 : 0)
                                           : negation(negation(*other));
    }
  } else if (const auto lead = (a - b).constant()) {
    const bool holds = sign == "!=" ? *lead != 0
                       : *lead == 0 ? sign.ends_with('=')
                                    : sign[0] == (*lead < 0 ? '<' : '>');
    return holds ? 1 : 0;
  }
  if (!a.is_uniform() || !b.is_uniform()) return {};
  // Arithmetic binds more tightly than a comparison.
  const auto side = [](const Polynomial& each) {
    const Factor only = each.atom();
    return only && only->kind == Kind::comparison ? only->key : each.text();
  };
  return make_atom(Kind::comparison, "(" + side(a) + " " + sign + " " + side(b) + ")", {a, b},
                   sign);
}

Polynomial negation(const Polynomial& condition) {
  static const std::map<std::string, std::string> kOpposites = {
      {"<", ">="},  {">=", "<"},  {">", "<="},  {"<=", ">"},
      {"==", "!="}, {"!=", "=="}, {"&&", "||"}, {"||", "&&"}};
  const Factor only = condition.atom();
  if (!only || only->kind != Kind::comparison) return comparison(condition, "==", 0);
  const std::string& opposite = kOpposites.at(only->name);
  if (opposite == "&&" || opposite == "||")
    return comparison(negation(only->operands[0]), opposite, negation(only->operands[1]));
  return comparison(only->operands[0], opposite, only->operands[1]);
}

Polynomial choice(const Polynomial& condition, const Polynomial& a, const Polynomial& b) {
  if (condition.constant() || a == b) return condition == 0 ? b : a;
  // A suite's expressions have no `?:`.
  const Polynomial otherwise = negation(condition);
  return make_atom(Kind::choice, "(" + (negation(otherwise) * a + otherwise * b).text() + ")",
                   {condition, a, b});
}

std::vector<Polynomial> conjuncts_of(const std::vector<Polynomial>& conditions) {
  std::vector<Polynomial> conjuncts;
  for (const Polynomial& condition : conditions) {
    const Factor test = condition.atom();
    if (!test || test->kind != Kind::comparison) continue;
    for (Polynomial& each :
         test->name == "&&" ? conjuncts_of(test->operands) : std::vector{condition})
      conjuncts.push_back(std::move(each));
  }
  return conjuncts;
}

Polynomial substituted(const Polynomial& whole, const Substitution& values) {
  Polynomial sum = whole.is_known() ? 0 : whole;
  for (const Term& term : whole.terms()) {
    Polynomial product = term.coefficient;
    for (const Factor& factor : term.factors) {
      if (const auto found = values.find(factor->key); found != values.end()) {
        product = product * found->second;
      } else if (factor->kind == Kind::symbol || factor->kind == Kind::variable) {
        product = product * Polynomial::of(factor);
      } else {
        std::vector<Polynomial> operands = factor->operands;
        for (Polynomial& operand : operands) operand = substituted(operand, values);
        product = product * rebuilt(*factor, operands);
      }
    }
    sum = sum + product;
  }
  return sum;
}

}  // namespace sil::init
