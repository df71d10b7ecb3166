#include "codegen/ir/polynomial.h"

#include <algorithm>

namespace sil::codegen::ir {
namespace {
using Op = Node::Op;

// A larger product stays an atom.
constexpr std::size_t kMostTerms = 24;
constexpr std::size_t kHighestDegree = 5;
constexpr std::size_t kLongestAtom = 400;
constexpr double kLargestCoefficient = 0x1p52;

bool has_lower_key(const Expr& one, const Expr& other) { return one->key < other->key; }

void add_term(Polynomial& sum, const Polynomial::Atoms& atoms, double coefficient) {
  if ((sum.terms[atoms] += coefficient) == 0) sum.terms.erase(atoms);
}

bool is_manageable(const Polynomial& polynomial) {
  return polynomial.terms.size() <= kMostTerms &&
         std::all_of(polynomial.terms.begin(), polynomial.terms.end(), [](const auto& term) {
           return term.first.size() <= kHighestDegree &&
                  std::abs(term.second) <= kLargestCoefficient;
         });
}

// So that max(n - 1, 0) is one atom, however its operands were named.
Expr with_expanded_operands(const Expr& value) {
  Node node = *value;
  for (Expr& operand : node.operands) {
    if (operand->type == kIndex) operand = expr_of(polynomial_of(operand, Reach::indices), kIndex);
  }
  const Expr expanded = finish(Node(node));
  return expanded->key.size() <= kLongestAtom ? expanded : finish(Node(*value));
}

std::optional<Polynomial> expansion_of(const Expr& value, Reach reach) {
  const bool through_reals = reach == Reach::reals;
  const auto part = [&](std::size_t operand) {
    return polynomial_of(value->operands[operand], reach);
  };
  if (value->op == Op::constant) return constant_polynomial(value->number);
  if (through_reals && value->whole) return polynomial_of(value->whole, reach);
  if (reach != Reach::surface && resolved(value) != value)
    return polynomial_of(resolved(value), reach);
  if (value->type != kIndex && !(through_reals && value->type == kDouble)) return std::nullopt;
  if (value->is_call("+")) return part(0) + part(1);
  if (value->is_call("-")) return part(0) - part(1);
  if (value->is_call("neg")) return Polynomial() - part(0);
  if (value->is_call("*") || value->is_call("times")) return part(0) * part(1);
  if (through_reals && (value->op == Op::cast || value->is_call("to_index"))) return part(0);
  if (reach != Reach::surface && value->type == kIndex && value->op == Op::call)
    return Polynomial{{{{with_expanded_operands(value)}, 1}}};
  if (value->is_call("range_element")) return part(0) + part(1) * part(3);
  return std::nullopt;
}

}  // namespace

bool Polynomial::Order::operator()(const Atoms& one, const Atoms& other) const {
  // The constant comes last, as people write it.
  if (one.size() != other.size()) return one.size() > other.size();
  return std::lexicographical_compare(one.begin(), one.end(), other.begin(), other.end(),
                                      has_lower_key);
}

std::optional<double> Polynomial::number() const {
  if (terms.empty()) return 0;
  return terms.begin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

std::optional<std::pair<Polynomial, Polynomial>> Polynomial::split(const Expr& atom) const {
  std::pair<Polynomial, Polynomial> parts;
  for (const auto& [atoms, coefficient] : terms) {
    Atoms others = atoms;
    const auto power =
        std::erase_if(others, [&](const Expr& each) { return each->key == atom->key; });
    if (power > 1) return std::nullopt;
    add_term(power == 1 ? parts.first : parts.second, others, coefficient);
  }
  return parts;
}

Polynomial constant_polynomial(double number) {
  Polynomial made;
  add_term(made, {}, number);
  return made;
}

Polynomial operator+(Polynomial one, const Polynomial& other) {
  for (const auto& [atoms, coefficient] : other.terms) add_term(one, atoms, coefficient);
  return one;
}

Polynomial operator-(Polynomial one, const Polynomial& other) {
  for (const auto& [atoms, coefficient] : other.terms) add_term(one, atoms, -coefficient);
  return one;
}

Polynomial operator*(const Polynomial& one, const Polynomial& other) {
  Polynomial product;
  for (const auto& [left, first] : one.terms) {
    for (const auto& [right, second] : other.terms) {
      Polynomial::Atoms atoms;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(atoms),
                 has_lower_key);
      add_term(product, atoms, first * second);
    }
  }
  return product;
}

Polynomial polynomial_of(const Expr& value, Reach reach) {
  const bool is_kept = reach != Reach::surface;
  auto& kept = value->expanded[reach == Reach::reals ? 1 : 0];
  if (is_kept && kept) return *kept;
  const std::optional<Polynomial> expanded = expansion_of(value, reach);
  // An atom's own polynomial is not kept, since it would own the atom.
  if (!expanded || !is_manageable(*expanded)) return {{{{value}, 1}}};
  if (is_kept) kept = std::make_shared<const Polynomial>(*expanded);
  return *expanded;
}

Expr expr_of(const Polynomial& polynomial, Type type) {
  Expr sum;
  for (const bool positive : {true, false}) {
    for (const auto& [atoms, coefficient] : polynomial.terms) {
      if ((coefficient > 0) != positive) continue;
      const double factor = sum ? std::abs(coefficient) : coefficient;
      Expr term = factor == 1 && !atoms.empty() ? nullptr : constant(factor, type);
      for (const Expr& atom : atoms)
        term = term ? call("*", type, {term, cast(atom, type)}) : cast(atom, type);
      sum = sum ? call(positive ? "+" : "-", type, {sum, term}) : term;
    }
  }
  return sum ? sum : constant(0, type);
}

}  // namespace sil::codegen::ir
