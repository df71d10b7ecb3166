#include "host/init/symbolic/polynomial.h"

#include <algorithm>
#include <numeric>

namespace sil::init {
namespace {

constexpr std::size_t kMostTerms = 48;
constexpr std::size_t kHighestDegree = 12;
constexpr std::int64_t kLargestCoefficient = std::int64_t{1} << 52;

bool key_precedes(const Factor& a, const Factor& b) { return a->key < b->key; }

// An order that multiplication keeps, as long division needs.
bool term_precedes(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
  return std::ranges::lexicographical_compare(a.factors, b.factors, key_precedes);
}

bool are_alike(const Term& a, const Term& b) {
  return !term_precedes(a, b) && !term_precedes(b, a);
}

std::string product_text(const Term& term) {
  const std::int64_t size = std::abs(term.coefficient);
  std::string text = size != 1 || term.factors.empty() ? std::to_string(size) : "";
  for (const Factor& factor : term.factors) text += (text.empty() ? "" : " * ") + factor->key;
  return text;
}

}  // namespace

Polynomial::Polynomial(std::int64_t constant) : Polynomial(std::vector{Term{constant, {}}}) {}

Polynomial::Polynomial(std::vector<Term> terms) {
  std::sort(terms.begin(), terms.end(), term_precedes);
  std::vector<Term> sums;
  for (Term& term : terms) {
    if (term.coefficient > kLargestCoefficient || term.coefficient < -kLargestCoefficient ||
        term.factors.size() > kHighestDegree)
      return;
    if (!sums.empty() && are_alike(sums.back(), term)) {
      sums.back().coefficient += term.coefficient;
    } else {
      sums.push_back(std::move(term));
    }
  }
  std::erase_if(sums, [](const Term& term) { return term.coefficient == 0; });
  is_known_ = sums.size() <= kMostTerms;
  if (is_known_) terms_ = std::move(sums);
}

std::optional<std::int64_t> Polynomial::constant() const {
  if (!is_known_ || (!terms_.empty() && !terms_[0].factors.empty())) return std::nullopt;
  return constant_term();
}

std::int64_t Polynomial::constant_term() const {
  return !terms_.empty() && terms_.back().factors.empty() ? terms_.back().coefficient : 0;
}

Factor Polynomial::atom() const {
  const bool is_one =
      terms_.size() == 1 && terms_[0].coefficient == 1 && terms_[0].factors.size() == 1;
  return is_one ? terms_[0].factors[0] : nullptr;
}

std::string Polynomial::symbol_name() const {
  const Factor only = atom();
  return only && only->kind == Atom::Kind::symbol ? only->name : "";
}

bool Polynomial::varies() const {
  for (const Term& term : terms_) {
    for (const Factor& factor : term.factors) {
      if (factor->serial > 0) return true;
    }
  }
  return false;
}

std::set<std::string> Polynomial::symbols() const {
  std::set<std::string> names;
  for_each_atom(*this, [&](const Factor& atom) {
    if (atom->kind == Atom::Kind::symbol) names.insert(atom->name);
  });
  return names;
}

std::int64_t Polynomial::content() const {
  std::int64_t common = 0;
  for (const Term& term : terms_) common = std::gcd(common, term.coefficient);
  return common;
}

std::string Polynomial::text() const {
  if (const Factor only = atom(); only && only->key.starts_with('('))
    return only->key.substr(1, only->key.size() - 2);
  std::string text;
  for (const Term& term : terms_) {
    if (term.coefficient > 0) text += (text.empty() ? "" : " + ") + product_text(term);
  }
  for (const Term& term : terms_) {
    if (term.coefficient < 0) text += (text.empty() ? "-" : " - ") + product_text(term);
  }
  return !is_known_ ? "?" : text.empty() ? "0" : text;
}

bool Polynomial::operator==(const Polynomial& other) const {
  return is_known_ == other.is_known_ &&
         std::ranges::equal(terms_, other.terms_, [](const Term& a, const Term& b) {
           return a.coefficient == b.coefficient && are_alike(a, b);
         });
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  if (!a.is_known() || !b.is_known()) return {};
  std::vector<Term> terms = a.terms();
  terms.insert(terms.end(), b.terms().begin(), b.terms().end());
  return Polynomial(std::move(terms));
}

Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (!a.is_known() || !b.is_known() || a.terms().size() * b.terms().size() > 4 * kMostTerms)
    return {};
  std::vector<Term> terms;
  for (const Term& left : a.terms()) {
    for (const Term& right : b.terms()) {
      Term& product = terms.emplace_back();
      if (__builtin_mul_overflow(left.coefficient, right.coefficient, &product.coefficient))
        return {};
      std::ranges::merge(left.factors, right.factors, std::back_inserter(product.factors),
                         key_precedes);
    }
  }
  return Polynomial(std::move(terms));
}

Polynomial exact_quotient(const Polynomial& a, const Polynomial& b) {
  if (b.terms().empty()) return {};
  const Term& lead = b.terms()[0];
  Polynomial result = 0;
  Polynomial rest = a;
  while (!rest.terms().empty() && result.is_known()) {
    const Term& top = rest.terms()[0];
    if (top.coefficient % lead.coefficient != 0 ||
        !std::ranges::includes(top.factors, lead.factors, key_precedes))
      return {};
    Term step{top.coefficient / lead.coefficient, {}};
    std::ranges::set_difference(top.factors, lead.factors, std::back_inserter(step.factors),
                                key_precedes);
    result = result + Polynomial::of(step);
    rest = rest - Polynomial::of(step) * b;
  }
  return rest.is_known() ? result : rest;
}

Polynomial terms_where(const Polynomial& whole, const std::function<bool(const Term&)>& passes) {
  std::vector<Term> terms;
  std::ranges::copy_if(whole.terms(), std::back_inserter(terms), passes);
  return whole.is_known() ? Polynomial(std::move(terms)) : whole;
}

void for_each_atom(const Polynomial& whole, const std::function<void(const Factor&)>& visit) {
  for (const Term& term : whole.terms()) {
    for (const Factor& factor : term.factors) {
      visit(factor);
      if (factor->kind == Atom::Kind::variable) continue;
      for (const Polynomial& operand : factor->operands) for_each_atom(operand, visit);
    }
  }
}

}  // namespace sil::init
