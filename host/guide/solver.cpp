#include "host/guide/solver.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace sil::guide {
namespace {

using target::Evaluation;
using Relation = Evaluation::Relation;

constexpr int kMostSolverSteps = 40;
constexpr int kMostNudges = 7;
constexpr Real kNudgeGrowth = 64;
constexpr std::array kShortBits = {3, 7, 12, 18, 24};
// As a share of a value: far beyond the rounding of float.
constexpr Real kSafeDistance = 0x1p-15;

Relation opposite_of(Relation relation) {
  switch (relation) {
    case Relation::unequal: return Relation::equal;
    case Relation::equal: return Relation::unequal;
    case Relation::less: return Relation::at_least;
    case Relation::at_most: return Relation::greater;
    case Relation::greater: return Relation::at_most;
    case Relation::at_least: break;
  }
  return Relation::less;
}

// It is what it would be in any precision.
bool is_short(Real value) {
  return shortened(value, 18) == value || (std::fabs(value) < 0x1p24 && std::trunc(value) == value);
}

// Halfway, and between numbers of very different sizes halfway in their exponents.
Real halfway(Real a, Real b) {
  if (std::fabs(a) > std::fabs(b)) std::swap(a, b);
  const Real least = std::max<Real>(std::fabs(a), 1);
  return std::fabs(b) > 16 * least ? std::copysign(std::sqrt(least * std::fabs(b)), b)
                                   : std::midpoint(a, b);
}

// Names the same evaluation in runs with other inputs: a thread's n-th, or the nearest of all.
struct EvaluationKey {
  static EvaluationKey of(const std::vector<Evaluation>& evaluations, std::size_t index) {
    EvaluationKey key{evaluations[index].is_nearest, evaluations[index].thread};
    for (std::size_t i = 0; i < index; ++i) key.earlier += key.is_of(evaluations[i]) ? 1 : 0;
    return key;
  }

  [[nodiscard]] bool is_of(const Evaluation& each) const {
    return each.is_nearest == is_nearest && (is_nearest || each.thread == thread);
  }

  [[nodiscard]] std::optional<Evaluation> find(const Reading& reading) const {
    std::optional<Evaluation> found;
    unsigned skipped = 0;
    for (const Evaluation& each : reading.evaluations) {
      if (is_of(each) && (is_nearest || skipped++ == earlier)) found = each;
    }
    return found;
  }

  bool is_nearest = false;
  std::uint32_t thread = 0;
  unsigned earlier = 0;
};

// It follows one evaluation that the dial moves, and seeks the value at which the gap between its
// operands is the one aimed at: by secants, and by halving once a value has gone too far.
class Solver {
 public:
  Solver(const Dial& dial, bool holds) : dial_(dial), holds_(holds), best_{dial.start} {}

  Solution run() {
    const Reading first = dial_.read(dial_.start);
    if (first.evaluations.empty()) return {dial_.start};
    at_start_ = first.evaluations.front();
    if (first.is_reached) reached_ = Point{dial_.start};
    if (const std::optional<Real> moved = reached_ ? std::nullopt : nudge(first)) {
      aim(*key_.find(dial_.read(*moved)));
      converge(*moved);
      if (!reached_) guess();
    }
    if (!reached_) return {best_.value};
    if (dial_.is_whole) return whole_solution();
    for (const int bits : kShortBits) {
      const Real value = dial_.allowed(shortened(reached_->value, bits));
      if (is_safe(value)) return {value, true};
    }
    for (const Real share : {1 + 4 * kSafeDistance, 1 - 4 * kSafeDistance}) {
      const Real value = dial_.allowed(reached_->value * share);
      if (is_safe(value)) return {value, true};
    }
    return {dial_.start};
  }

 private:
  struct Point {
    Real value = 0;
    // The gap less the one aimed at. NaN if the evaluation is gone.
    Real miss = NAN;
  };

  [[nodiscard]] Relation wanted() const {
    return holds_ ? at_start_.relation : opposite_of(at_start_.relation);
  }

  // A value at which some evaluation has another gap. That one is followed from then on.
  std::optional<Real> nudge(const Reading& first) {
    Real step = dial_.is_whole ? 1 : (dial_.start == 0 ? 1 : std::fabs(dial_.start)) / 16;
    for (int nudges = 0; nudges < kMostNudges; ++nudges, step *= kNudgeGrowth) {
      int lost = 0;
      for (const Real value :
           {dial_.allowed(dial_.start + step), dial_.allowed(dial_.start - step)}) {
        if (value == dial_.start) continue;
        const Reading reading = dial_.read(value);
        if (follow_moved(first, reading)) return value;
        if (reading.is_reached) {
          reached_ = Point{value};
          return std::nullopt;
        }
        lost += reading.evaluations.size() < first.evaluations.size() ? 1 : 0;
      }
      if (lost == 2) break;
    }
    return std::nullopt;
  }

  bool follow_moved(const Reading& before, const Reading& after) {
    std::optional<std::pair<bool, double>> best;
    for (std::size_t i = 0; i < before.evaluations.size(); ++i) {
      const Evaluation& old = before.evaluations[i];
      const EvaluationKey key = EvaluationKey::of(before.evaluations, i);
      const std::optional<Evaluation> moved = key.find(after);
      if (!moved || moved->gap == old.gap || !std::isfinite(moved->gap - old.gap)) continue;
      const std::pair rank(old.is_nearest, std::fabs(old.gap));
      if (best && *best <= rank) continue;
      best = rank;
      key_ = key;
      at_start_ = old;
    }
    return best.has_value();
  }

  void aim(const Evaluation& moved) {
    const bool is_right_still =
        std::fabs(moved.right - at_start_.right) <= std::fabs(moved.left - at_start_.left);
    const double threshold = is_right_still ? at_start_.right : at_start_.left;
    const double scale = threshold != 0 ? threshold : at_start_.gap != 0 ? at_start_.gap : 1;
    const Real margin = at_start_.is_of_integers ? 1 : std::fabs(scale) / 2;
    switch (wanted()) {
      case Relation::equal: aim_ = 0; break;
      case Relation::unequal: aim_ = moved.gap; break;
      case Relation::less: aim_ = -margin; break;
      case Relation::greater: aim_ = margin; break;
      case Relation::at_most: aim_ = at_start_.is_of_integers ? 0 : -margin; break;
      case Relation::at_least: aim_ = at_start_.is_of_integers ? 0 : margin; break;
    }
  }

  Point visit(Real value) {
    visited_.insert(value);
    const Reading reading = dial_.read(value);
    const std::optional<Evaluation> evaluation = key_.find(reading);
    const Point point{value, evaluation ? evaluation->gap - aim_ : NAN};
    const auto is_nearer_than = [&](const Point& other) {
      return std::isnan(other.miss) || std::fabs(point.miss) < std::fabs(other.miss);
    };
    if (!std::isnan(point.miss) && is_nearer_than(best_)) best_ = point;
    if (reading.is_reached && (!reached_ || is_nearer_than(*reached_))) reached_ = point;
    return point;
  }

  void converge(Real moved) {
    // The last two that fell short of the aim, and the nearest that went too far.
    Point older = visit(dial_.start);
    Point newer = older;
    std::optional<Point> beyond;
    const bool starts_below = older.miss < 0;
    const auto take = [&](const Point& point) {
      if (!std::isfinite(point.miss) || (point.miss < 0) != starts_below) {
        beyond = point;
      } else if (beyond || std::fabs(point.miss) <= std::fabs(newer.miss)) {
        older = std::exchange(newer, point);
      } else {
        older = point;
      }
    };
    take(visit(moved));
    for (int step = 0; step < kMostSolverSteps && !is_settled(starts_below); ++step) {
      const Real next = beyond ? value_between(newer, *beyond, step) : value_past(older, newer);
      if (visited_.contains(next)) return;
      take(visit(next));
    }
  }

  // An overshoot is taken back, since huge values make correct code overflow.
  [[nodiscard]] bool is_settled(bool starts_below) const {
    if (!reached_) return false;
    const Real miss = reached_->miss;
    if (std::isnan(miss)) return false;
    return miss == 0 || (miss < 0) == starts_below ||
           (!at_start_.is_of_integers && std::fabs(miss) <= std::fabs(aim_));
  }

  static Real secant(const Point& a, const Point& b) {
    return a.value - a.miss * (a.value - b.value) / (a.miss - b.miss);
  }

  [[nodiscard]] Real value_past(const Point& older, const Point& newer) const {
    const Real guess = older.miss == newer.miss ? newer.value + 8 * (newer.value - older.value)
                                                : secant(newer, older);
    const Real next = dial_.allowed(guess);
    const Real least = dial_.is_whole ? 1 : std::fabs(newer.value) * 0x1p-22;
    return next != newer.value ? next
                               : dial_.allowed(next + std::copysign(least, guess - newer.value));
  }

  // Secants alone would creep along a curve.
  [[nodiscard]] Real value_between(const Point& near, const Point& far, int step) const {
    if (std::isfinite(far.miss) && step % 2 == 0) {
      const Real next = dial_.allowed(secant(near, far));
      if (!visited_.contains(next)) return next;
    }
    return dial_.allowed(halfway(near.value, far.value));
  }

  // What secants don't find: the bottom of a square, and the bits that masks, shifts and xors want.
  void guess() {
    visit(dial_.allowed(0));
    if (!dial_.is_whole || !at_start_.is_of_integers || wanted() != Relation::equal) return;
    auto best = static_cast<__int128_t>(dial_.start);
    int fewest = differing_bits(at_start_);
    for (int bit = 0; bit < 64 && !reached_; ++bit) {
      // The second flips a sign.
      for (const __int128_t flipped :
           {best ^ __int128_t{1} << bit, best ^ -(__int128_t{1} << bit)}) {
        const auto value = static_cast<Real>(flipped);
        if (dial_.allowed(value) != value) continue;
        visit(value);
        const std::optional<Evaluation> evaluation = key_.find(dial_.read(value));
        if (evaluation && differing_bits(*evaluation) < fewest) {
          fewest = differing_bits(*evaluation);
          best = flipped;
        }
        break;
      }
    }
  }

  static int differing_bits(const Evaluation& evaluation) {
    return std::popcount(static_cast<std::uint64_t>(static_cast<__int128_t>(evaluation.left) ^
                                                    static_cast<__int128_t>(evaluation.right)));
  }

  [[nodiscard]] Solution whole_solution() const {
    const Real value = reached_->value;
    if (!at_start_.is_of_integers) {
      const std::optional<Evaluation> evaluation = key_.find(dial_.read(value));
      const bool is_on_edge = evaluation && evaluation->gap == 0 && !is_short(evaluation->left);
      return is_on_edge ? Solution{dial_.start} : Solution{value, true};
    }
    if (wanted() == Relation::equal || wanted() == Relation::unequal) return {value, true};
    const Real before = dial_.allowed(value + (value < dial_.start ? 1 : -1));
    return {value, true, dial_.read(before).is_reached ? std::nullopt : std::optional(before)};
  }

  // Whether rounding can't decide the way.
  [[nodiscard]] bool is_safe(Real value) const {
    const auto reaches = [&](Real other) { return dial_.read(dial_.allowed(other)).is_reached; };
    const Reading reading = dial_.read(value);
    if (!reading.is_reached) return false;
    if (reaches(value * (1 + kSafeDistance)) && reaches(value * (1 - kSafeDistance))) return true;
    const std::optional<Evaluation> evaluation = key_.find(reading);
    return evaluation && !evaluation->is_of_integers && is_short(value) &&
           is_short(evaluation->left) && (wanted() == Relation::equal || evaluation->gap != 0);
  }

  const Dial& dial_;
  bool holds_;
  EvaluationKey key_;
  Evaluation at_start_;
  Real aim_ = 0;
  std::set<Real> visited_;
  Point best_;
  std::optional<Point> reached_;
};

}  // namespace

Real shortened(Real value, int bits) {
  int exponent = 0;
  const Real fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

Solution solve(const Dial& dial, bool holds) { return Solver(dial, holds).run(); }

}  // namespace sil::guide
