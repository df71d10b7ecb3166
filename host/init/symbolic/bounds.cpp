#include "host/init/symbolic/bounds.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/init/symbolic/atoms.h"
#include "host/init/symbolic/probes.h"

namespace sil::init {
namespace {

using Steps = std::map<std::string, Step>;

constexpr std::int64_t kSmallestTile = 8;

// Code that divides an index which goes in steps of 4 means its divisor to be a multiple of 4.
std::int64_t unit_of(const Atom& division) {
  const std::int64_t unit = division.operands[0].content();
  const std::optional<std::int64_t> divisor = division.operands[1].constant();
  return divisor                                                 ? std::gcd(unit, *divisor)
         : std::has_single_bit(static_cast<std::uint64_t>(unit)) ? unit
                                                                 : 1;
}

class Maximiser {
 public:
  explicit Maximiser(std::span<const Guard> guards) : guards_(guards) {}

  // The newest variable goes first, since its limit may hold older ones.
  Polynomial largest(Polynomial index) {
    while (index.varies()) {
      if (--steps_left_ < 0) return {};
      const Steps steps = steps_of(index);
      const Step* newest = nullptr;
      Factor atom;
      for (const auto& [name, step] : steps) {
        for (const Factor& factor : step.variable.terms()[0].factors) {
          if (atom && factor->serial <= atom->serial) continue;
          atom = factor;
          newest = &step;
        }
      }
      if (newest == nullptr) return {};
      index = without(index, steps, *newest, atom);
    }
    return index;
  }

 private:
  Polynomial without(const Polynomial& index, const Steps& steps, const Step& step,
                     const Factor& atom) {
    const Polynomial term = step.variable * step.stride;
    if (never_exceeds(step.stride, 0)) return index - term;
    const Polynomial own_limit = limit_of(*atom);
    const bool is_open = !own_limit.is_known() || has_open_limit(own_limit);
    Polynomial best = index - term + exact_quotient(term, Polynomial::of(atom)) * own_limit;
    std::size_t most_terms = 0;
    for (const Guard& guard : guards_) {
      const Polynomial bounded = under(guard, index, steps, step, is_open);
      const std::size_t terms = guard.part.terms().size();
      if (!bounded.is_known() || terms < most_terms) continue;
      const bool is_rival = terms == std::max<std::size_t>(most_terms, 1);
      if (is_rival && !(is_open && most_terms == 0) && never_exceeds(best, bounded)) continue;
      best = bounded;
      most_terms = terms;
    }
    return best;
  }

  // `index` with the guard's limit in the place of its part. Not known if it lacks that part.
  static Polynomial under(const Guard& guard, const Polynomial& index, const Steps& steps,
                          const Step& step, bool is_open) {
    const Steps guarded = steps_of(guard.part);
    if (!guarded.contains(step.variable.text())) return {};
    for (const auto& [pivot, own] : guarded) {
      if (!steps.contains(pivot)) return {};
      const Polynomial times = exact_quotient(steps.at(pivot).stride, own.stride);
      if (!times.is_known() || never_exceeds(times, 0)) continue;
      const bool fits = std::ranges::all_of(guarded, [&](const auto& each) {
        return steps.contains(each.first) &&
               never_exceeds(times * each.second.stride, steps.at(each.first).stride);
      });
      if (!fits) continue;
      Polynomial bounded = index + times * (guard.limit - guard.part);
      // `k <= x` says less of k than its own limit does, unless x cancels. The limit of a
      // thread's index in the grid says little.
      const Steps left = steps_of(bounded);
      const bool cancels = std::ranges::none_of(
          steps_of(guard.limit), [&](const auto& each) { return left.contains(each.first); });
      if (cancels || is_open || guarded.size() > 1) return bounded;
    }
    return {};
  }

  Polynomial limit_of(const Atom& atom) {
    const std::vector<Polynomial>& operands = atom.operands;
    switch (atom.kind) {
      case Atom::Kind::variable: return operands[0];
      case Atom::Kind::quotient:
        return operands[1].varies()
                   ? operands[0]
                   : ceiling(largest(operands[0]) + unit_of(atom), operands[1]) - 1;
      case Atom::Kind::ceiling: return ceiling(largest(operands[0]), operands[1]);
      case Atom::Kind::remainder: {
        const Polynomial dividend = operands[1].constant() ? largest(operands[0]) : Polynomial();
        const Polynomial last = (ceiling(operands[1], unit_of(atom)) - 1) * unit_of(atom);
        return dividend.constant() ? minimum(dividend, last) : last;
      }
      case Atom::Kind::minimum: {
        Polynomial a = largest(operands[0]);
        Polynomial b = largest(operands[1]);
        if (!a.is_known() || has_open_limit(a) || never_exceeds(b, a)) return b;
        return !b.is_known() || has_open_limit(b) || never_exceeds(a, b) || operands[1].varies()
                   ? a
                   : b;
      }
      case Atom::Kind::maximum: return operands[0].varies() ? operands[0] : operands[1];
      case Atom::Kind::power: return power_of_two(largest(operands[0]));
      default: return {};
    }
  }

  std::span<const Guard> guards_;
  int steps_left_ = 80;
};

}  // namespace

Guards guards_from(const Polynomial& a, const Polynomial& b) {
  const Polynomial room = b - a;
  for (const Term& term : room.terms()) {
    if (term.factors.size() != 1 || term.coefficient != 1 || term.factors[0]->serial == 0 ||
        term.factors[0]->kind != Atom::Kind::minimum || room.text().size() > 200)
      continue;
    Guards both;
    for (const Polynomial& operand : term.factors[0]->operands) {
      for (Guard& guard : guards_from(0, room - Polynomial::of(term) + operand))
        both.push_back(std::move(guard));
    }
    return both;
  }
  Polynomial part = 0;
  for (const auto& [name, step] : steps_of(room)) {
    // A stride such as 256 - 2 * halo is a tile without its border, and is meant to be positive.
    if (never_exceeds(step.stride, 0) || step.stride.constant_term() <= -kSmallestTile)
      part = part - step.variable * step.stride;
  }
  if (part.terms().empty()) return {};
  const Polynomial limit = room + part;
  const std::int64_t common = limit.varies() ? 1 : part.content();
  Guards guards = {{exact_quotient(part, common), ceiling(limit + 1, common) - 1}};
  // A guard on a row, or on a warp, is one on the index that was divided to get it.
  if (const Factor atom = part.atom(); atom && atom->kind == Atom::Kind::quotient &&
                                       !limit.varies() && !atom->operands[1].varies()) {
    for (Guard& guard : guards_from(atom->operands[0], (limit + 1) * atom->operands[1] - 1))
      guards.push_back(std::move(guard));
  }
  return guards;
}

Polynomial largest_value(const Polynomial& index, std::span<const Guard> guards) {
  return Maximiser(guards).largest(index);
}

Steps steps_of(const Polynomial& index) {
  Steps steps;
  for (const Term& term : index.terms()) {
    Term varying{1, {}};
    Term stride{term.coefficient, {}};
    for (const Factor& factor : term.factors)
      (factor->serial > 0 ? varying : stride).factors.push_back(factor);
    if (varying.factors.empty()) continue;
    const Polynomial product = Polynomial::of(varying);
    Step& step = steps.try_emplace(product.text(), Step{product, 0}).first->second;
    step.stride = step.stride + Polynomial::of(stride);
  }
  return steps;
}

Polynomial open_limit(const std::string& name) { return symbol("?" + name); }

bool is_open_limit(const std::string& symbol) { return symbol.starts_with('?'); }

bool has_open_limit(const Polynomial& whole) {
  return std::ranges::any_of(whole.symbols(), is_open_limit);
}

}  // namespace sil::init
