#include "codegen/ir/bounds.h"

#include <algorithm>

namespace sil::codegen::ir {
namespace {

// Each step replaces an atom, and some try two ways.
constexpr unsigned kMostSteps = 60;

Side opposite(Side side) { return side == Side::lower ? Side::upper : Side::lower; }

// Bounds of one atom. Each of them holds, or with `only_extreme` just the most generous.
struct Limits {
  std::vector<Polynomial> all;
  bool only_extreme = false;
};

// Within a loop its count is positive, so the 0 that it is clamped to is no concern.
std::optional<Polynomial> count_when_positive(const Expr& count, Reach reach) {
  const Expr plain = resolved(count);
  const Exprs& operands = plain->operands;
  if (plain->is_call("max") && is(operands[1], 0)) return polynomial_of(operands[0], reach);
  if (!plain->is_call("range_count") || reach != Reach::reals) return std::nullopt;
  const std::optional<double> step = number_of(operands[1]);
  if (!step || !std::isnormal(*step)) return std::nullopt;
  return (polynomial_of(operands[2], reach) - polynomial_of(operands[0], reach)) *
             constant_polynomial(1 / *step) +
         constant_polynomial(1);
}

Limits limits_of(const Expr& atom, Side side, Reach reach) {
  const bool is_lower = side == Side::lower;
  const auto part = [&](std::size_t operand) {
    return polynomial_of(atom->operands[operand], reach);
  };
  const Polynomial zero;
  const Polynomial one = constant_polynomial(1);
  if (atom->op == Node::Op::symbol) {
    const SymbolData& symbol = *atom->symbol;
    if (is_lower && (symbol.is_size || symbol.count)) return {{zero}};
    if (!symbol.count) return {};
    Limits limits{{polynomial_of(symbol.count, reach) - one}};
    if (const auto count = count_when_positive(symbol.count, reach))
      limits.all.insert(limits.all.begin(), *count - one);
    return limits;
  }
  // The doubles of `min` and `max` may be NaN, but not those that bound_of makes.
  const bool is_ordered = atom->type == kIndex || reach == Reach::reals;
  if (is_ordered && (atom->is_call("min") || atom->is_call("max")))
    return {{part(0), part(1)}, atom->is_call("min") == is_lower};
  if (atom->type != kIndex) return {};
  if (atom->is_call("?:")) return {{part(1), part(2)}, true};
  if (atom->is_call("broadcast"))
    return is_lower ? Limits{{zero}} : Limits{{part(0), part(1)}, true};
  if (atom->is_call("remainder")) return {{is_lower ? zero : part(1) - one}};
  if (atom->is_call("quotient")) return {{is_lower ? zero : part(0)}};
  if (atom->is_call("floor_div")) {
    const double divisor = atom->operands[1]->number;
    // Only then are the coefficients exact.
    if (std::exp2(std::ilogb(divisor)) != divisor && reach != Reach::reals) return {};
    return {{(is_lower ? part(0) - constant_polynomial(divisor - 1) : part(0)) *
             constant_polynomial(1 / divisor)}};
  }
  if (atom->is_call("range_count")) {
    const auto count = count_when_positive(atom, reach);
    return is_lower ? Limits{{zero}} : count ? Limits{{*count, zero}, true} : Limits();
  }
  if (atom->is_call("abs") && is_lower) return {{zero}};
  if (atom->op == Node::Op::cast && !is_float(atom->operands[0]->type.of)) {
    const ClassFacts& facts = facts_of(atom->operands[0]->type.of);
    return {{constant_polynomial(is_lower ? facts.lowest : facts.highest)}};
  }
  return {};
}

// The bounds of an atom have only earlier ones, so replacing the latest comes to an end.
Expr latest_atom(const Polynomial& polynomial, const std::function<bool(const Expr&)>& counts) {
  Expr latest;
  const auto age = [](const Expr& atom) { return std::pair(atom->rank, atom->key.size()); };
  for (const auto& [atoms, coefficient] : polynomial.terms) {
    for (const Expr& atom : atoms) {
      if ((!latest || age(atom) > age(latest)) && counts(atom)) latest = atom;
    }
  }
  return latest;
}

class Prover {
 public:
  explicit Prover(Reach reach, Facts facts = {}) : reach_(reach), facts_(std::move(facts)) {}

  bool is_never_negative(const Polynomial& polynomial) {
    if (const auto number = polynomial.number()) return *number >= 0;
    if (++steps_ > kMostSteps) return false;
    const auto exceeds = [&](const Polynomial& fact) {
      return (polynomial - fact).number().value_or(-1) >= 0;
    };
    if (std::any_of(facts_.begin(), facts_.end(), exceeds)) return true;
    const Expr atom = latest_atom(polynomial, [](const Expr& /*any*/) { return true; });
    const auto parts = polynomial.split(atom);
    const auto side = parts ? side_that_lowers(parts->first) : std::nullopt;
    if (!side) return false;
    const Limits limits = limits_of(atom, *side, reach_);
    const auto holds = [&](const Polynomial& limit) {
      return is_never_negative(parts->first * limit + parts->second);
    };
    return limits.only_extreme ? std::all_of(limits.all.begin(), limits.all.end(), holds)
                               : std::any_of(limits.all.begin(), limits.all.end(), holds);
  }

  // The side of an atom's range at which its product with `factor` is least.
  std::optional<Side> side_that_lowers(const Polynomial& factor) {
    if (is_never_negative(factor)) return Side::lower;
    return is_never_negative(Polynomial() - factor) ? std::optional(Side::upper) : std::nullopt;
  }

 private:
  Reach reach_;
  Facts facts_;
  unsigned steps_ = 0;
};

class Bounder {
 public:
  explicit Bounder(const std::function<bool(const Expr&)>& varies) : varies_(varies) {}

  std::optional<Polynomial> bound(const Polynomial& polynomial, Side side) {
    const Expr atom = latest_atom(polynomial, varies_);
    if (!atom) return polynomial;
    const auto parts = polynomial.split(atom);
    if (!parts || ++steps_ > kMostSteps) return std::nullopt;
    const auto lowering = Prover(Reach::reals).side_that_lowers(parts->first);
    if (!lowering) return std::nullopt;
    const Limits limits =
        limits_of(atom, side == Side::lower ? *lowering : opposite(*lowering), Reach::reals);
    std::optional<Polynomial> found;
    for (const Polynomial& limit : limits.all) {
      const auto next = bound(parts->first * limit + parts->second, side);
      if (!next && limits.only_extreme) return std::nullopt;
      if (!next) continue;
      found = found ? extreme(*found, *next, (side == Side::upper) == limits.only_extreme) : next;
    }
    return found;
  }

 private:
  static Polynomial extreme(const Polynomial& one, const Polynomial& other, bool is_greater) {
    if (is_never_negative(one - other, Reach::reals)) return is_greater ? one : other;
    if (is_never_negative(other - one, Reach::reals)) return is_greater ? other : one;
    const Expr atom =
        call(is_greater ? "max" : "min", kDouble, {expr_of(one, kDouble), expr_of(other, kDouble)});
    return polynomial_of(atom, Reach::reals);
  }

  const std::function<bool(const Expr&)>& varies_;
  unsigned steps_ = 0;
};

}  // namespace

bool is_never_negative(const Polynomial& polynomial, Reach reach, const Facts& facts) {
  return Prover(reach, facts).is_never_negative(polynomial);
}

std::optional<Polynomial> bound_of(const Polynomial& polynomial, Side side,
                                   const std::function<bool(const Expr&)>& varies) {
  return Bounder(varies).bound(polynomial, side);
}

}  // namespace sil::codegen::ir
