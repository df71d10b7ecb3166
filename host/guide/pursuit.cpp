#include "host/guide/pursuit.h"

#include <algorithm>
#include <cmath>

#include "host/examine/inputs.h"
#include "host/guide/placing.h"
#include "host/plan/plan.h"
#include "host/support/input_error.h"

namespace sil::guide {
namespace {

// Whole arrays get these, to show whether a condition depends on them. They are too small to make a
// loop over them hang.
constexpr std::array<Real, 3> kTellingValues = {2.75, 1000, -1000};

constexpr int kStartBits = 4;
constexpr std::uint64_t kLargestSoughtCase = std::uint64_t{2} << 20;
// How far to look for a value of a range that `where` accepts.
constexpr int kFarthestAllowed = 64;

bool have_same_gaps(const Reading& a, const Reading& b) {
  return std::ranges::equal(a.evaluations, b.evaluations, [](const auto& x, const auto& y) {
    return x.gap == y.gap || (std::isnan(x.gap) && std::isnan(y.gap));
  });
}

// Its value tells nothing of how far the other way is.
bool is_mere_truth(const target::Evaluation& evaluation) {
  return evaluation.relation == target::Evaluation::Relation::unequal &&
         evaluation.is_of_integers && evaluation.right == 0 &&
         (evaluation.left == 0 || evaluation.left == 1);
}

class Pursuer : Pursuit {
 public:
  Pursuer(const Pursuit& pursuit, const plan::Case& start)
      : Pursuit(pursuit), placing_(test, seed, start), start_(start), current_(start) {}

  std::vector<plan::Case> run() {
    at_start_ = scout.read(start_, true);
    if (at_start_.evaluations.empty()) return {};
    if (reach.table().conditions[goal.condition].classifies) return try_values({NAN, INFINITY});
    if (std::ranges::all_of(at_start_.evaluations, is_mere_truth))
      return try_values({kTellingValues[1], kTellingValues[2], 0});
    const std::vector<Placement> elements = telling_elements();
    // Short numbers have sums and products that are exact.
    for (const Placement& element : elements) {
      const std::optional<plan::Case> next = placing_.with(current_, element);
      if (next && !scout.read(*next).evaluations.empty()) current_ = *next;
    }
    for (const Placement& element : elements) {
      if (!turn(element)) continue;
      // Several threads on the new way may race there.
      if (const auto many = placing_.spread(found_[0]); many && scout.read(*many).is_reached)
        found_.push_back(*many);
      return found_;
    }
    for (const Placement& element : elements) {
      if (placing_.may_fill(element.argument) && turn({element.argument, element.value}))
        return found_;
    }
    current_ = start_;
    const std::vector<plan::RangeParameter> ranges = plan::ranges_of(test);
    for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
      if (turn(ranges[axis], axis)) break;
    }
    return found_;
  }

 private:
  Reading read(const std::optional<plan::Case>& candidate, bool may_serve_others = false) {
    return candidate ? scout.read(*candidate, may_serve_others) : Reading{};
  }

  // A run that was not made tells nothing.
  bool tells(const std::optional<plan::Case>& candidate) {
    return candidate && !have_same_gaps(read(candidate, true), at_start_) &&
           scout.has_run(*candidate);
  }

  // Where the last goal on the way here was reached, or what a thread of the trace may have read.
  [[nodiscard]] std::uint64_t likely_index(std::size_t argument) const {
    const std::uint64_t thread = at_start_.evaluations[at_start_.evaluations.size() / 3].thread;
    return Placing::last_index_in(start_).value_or(thread) % placing_.count_of(argument);
  }

  std::vector<plan::Case> try_values(std::initializer_list<Real> values) {
    for (const Real value : values) {
      for (const std::size_t argument : placing_.arguments()) {
        for (const Placement& placement :
             {Placement{argument, value, likely_index(argument), 1}, Placement{argument, value}}) {
          if (placement.count == 0 && !placing_.may_fill(argument)) continue;
          const std::optional<plan::Case> candidate = placing_.with(start_, placement);
          if (read(candidate, true).is_reached) return {*candidate};
        }
      }
    }
    return {};
  }

  // One of each array that the condition depends on, with a short number near its own.
  std::vector<Placement> telling_elements() {
    std::vector<Placement> elements;
    // Most conditions that stay open depend on no array, which few runs can show.
    const auto* value = std::ranges::find_if(kTellingValues, [&](Real each) {
      std::optional<plan::Case> all;
      for (const std::size_t argument : placing_.arguments()) {
        if (auto next = placing_.with(all.value_or(start_), {argument, each}))
          all = std::move(next);
      }
      return test.has(suite::Purpose::prepare) || tells(all);
    });
    if (value == kTellingValues.end()) return elements;
    const Tensors drawn = examine::draw_inputs(test, start_, arena);
    for (const std::size_t argument : placing_.arguments()) {
      const auto* own = std::find_if(value, kTellingValues.end(), [&](Real each) {
        return tells(placing_.with(start_, {argument, each}));
      });
      if (own == kTellingValues.end()) continue;
      const std::uint64_t index = telling_index(argument, *own);
      const Real old = std::visit([](auto number) { return static_cast<Real>(number); },
                                  drawn[argument].number(index));
      const Real start = !std::isfinite(old)           ? *own
                         : placing_.is_whole(argument) ? old
                                                       : shortened(old, kStartBits);
      elements.push_back({argument, placing_.allowed(argument, start), index, 1});
    }
    return elements;
  }

  std::uint64_t telling_index(std::size_t argument, Real value) {
    const auto tells_in = [&](std::uint64_t first, std::uint64_t count) {
      return tells(placing_.with(start_, {argument, value, first, count}));
    };
    if (tells_in(likely_index(argument), 1)) return likely_index(argument);
    std::uint64_t first = 0;
    for (std::uint64_t count = placing_.count_of(argument); count > 1;) {
      // The trace has the first threads, which mostly read the first elements.
      const std::uint64_t part = first == 0 && count > 64 ? count / 16 : count / 2;
      const bool is_there = tells_in(first, part);
      first += is_there ? 0 : part;
      count = is_there ? part : count - part;
    }
    return first;
  }

  bool turn(Placement placement) {
    const std::size_t argument = placement.argument;
    const auto case_at = [&](Real value) {
      placement.value = value;
      return placing_.with(current_, placement);
    };
    return turn({placement.value, placing_.is_whole(argument),
                 [&](Real value) { return placing_.allowed(argument, value); }},
                case_at);
  }

  bool turn(const plan::RangeParameter& range, std::size_t axis) {
    const auto case_at = [&](Real value) -> std::optional<plan::Case> {
      try {
        auto made =
            plan::with_value(test, seed, current_, range.name, static_cast<std::int64_t>(value));
        const std::uint64_t most_bytes =
            std::max(start_.total_bytes, std::min(reach.largest_case_bytes(), kLargestSoughtCase));
        if (!made || made->total_bytes > most_bytes) return std::nullopt;
        made->origin = plan::Origin::more_inputs;
        return made;
      } catch (const InputError&) {
        return std::nullopt;  // A value that the plan never picked, and that makes no case.
      }
    };
    const auto start = static_cast<Real>(current_.coordinates.range_values[axis]);
    const auto allowed = [&](Real wish) {
      const auto within = [&](Real value) {
        return std::clamp<Real>(std::round(value), range.first, range.last);
      };
      const Real nearest = std::isnan(wish) ? start : within(wish);
      for (int step = 0; test.where && step < kFarthestAllowed; ++step) {
        const Real value = within(nearest + (wish < start ? -step : step));
        if (case_at(value)) return value;
      }
      return nearest;
    };
    return turn({start, true, allowed}, case_at);
  }

  // Returns whether that has reached the goal.
  bool turn(Dial dial, const std::function<std::optional<plan::Case>(Real)>& case_at) {
    dial.read = [&](Real value) { return read(case_at(value)); };
    const Solution solution = solve(dial, goal.holds);
    const std::optional<plan::Case> solved = case_at(solution.value);
    if (!solved) return false;
    if (!solution.is_reached) {
      if (solution.value != dial.start) current_ = *solved;
      return false;
    }
    found_.push_back(*solved);
    if (const auto beside = solution.just_short ? case_at(*solution.just_short) : std::nullopt)
      found_.push_back(*beside);
    return true;
  }

  Placing placing_;
  const plan::Case& start_;
  Reading at_start_;
  plan::Case current_;
  std::vector<plan::Case> found_;
};

}  // namespace

std::vector<plan::Case> pursue(const Pursuit& pursuit, const plan::Case& start) {
  return Pursuer(pursuit, start).run();
}

}  // namespace sil::guide
