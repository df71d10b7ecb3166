#include "host/plan/where.h"

#include <algorithm>
#include <optional>

#include "host/vectors/number.h"

namespace sil::plan {
namespace {

using vectors::Whole;

// Values this near are all tried. Beyond, only those that the condition's own numbers suggest.
constexpr int kScanned = 1024;
constexpr std::size_t kMostLandmarks = 12;

Whole distance(Whole a, Whole b) { return a < b ? b - a : a - b; }

// Where a bound, a modulus, a product or a test for powers of two could start to hold.
std::vector<Whole> guesses(Whole value, suite::Range range, std::vector<std::int64_t> landmarks) {
  std::vector<Whole> all = {range.first, range.last};
  for (int bits = 0; bits < 63; ++bits) all.push_back(Whole{1} << bits);
  std::sort(landmarks.rbegin(), landmarks.rend());
  landmarks.erase(std::unique(landmarks.begin(), landmarks.end()), landmarks.end());
  landmarks.resize(std::min(landmarks.size(), kMostLandmarks));
  for (const Whole a : landmarks) {
    all.insert(all.end(), {a - 1, a, a + 1});
    if (a <= 1) continue;
    const Whole multiple = value / a * a;
    all.insert(all.end(), {multiple - a, multiple, multiple + a, multiple + 2 * a});
    for (const Whole b : landmarks) {
      all.insert(all.end(), {multiple + b, multiple - a + b, b / a, b / a + 1, b / a * a,
                             b / a * a + a, b - a});
    }
  }
  std::erase_if(all, [&](Whole guess) { return guess < range.first || guess > range.last; });
  std::sort(all.begin(), all.end(), [&](Whole a, Whole b) {
    return std::pair(distance(a, value), a) < std::pair(distance(b, value), b);
  });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

template <class Predicate>
std::optional<std::int64_t> nearest(std::int64_t value, suite::Range range,
                                    const std::vector<std::int64_t>& landmarks,
                                    const Predicate& fits) {
  const auto accepts = [&](Whole other) {
    return other >= range.first && other <= range.last && fits(static_cast<std::int64_t>(other));
  };
  for (int step = 1; step <= kScanned; ++step) {
    if (accepts(Whole{value} - step)) return value - step;
    if (accepts(Whole{value} + step)) return value + step;
  }
  for (const Whole guess : guesses(value, range, landmarks)) {
    if (accepts(guess)) return static_cast<std::int64_t>(guess);
  }
  return std::nullopt;
}

}  // namespace

Where::Where(const Space& space) : space_(space), line_(space.test().line_of("where")) {
  if (space.test().where) conditions_ = space.test().where->conditions();
}

std::size_t Where::satisfied(const Point& point) const {
  std::size_t count = 0;
  while (count < conditions_.size() && point.integer(conditions_[count], line_) != 0) ++count;
  return count;
}

bool Where::settle(Point point, RangeValues& values, const std::set<RangeValues>& taken) const {
  const std::vector<std::size_t>& ranges = space_.ranges();
  for (std::size_t i = 0; i < ranges.size(); ++i) point.set(ranges[i], values[i]);

  for (std::size_t failing = 0; (failing = satisfied(point)) < conditions_.size();) {
    std::vector<std::int64_t> landmarks;
    for (std::size_t i = 0; i <= failing; ++i) {
      for (const std::int64_t part : conditions_[i].parts(point.numbers()))
        landmarks.push_back(part);
    }
    std::vector<std::size_t> used = conditions_[failing].names_used();
    // A formula may use any range.
    if (std::ranges::find_first_of(used, point.test().derived) != used.end()) used = ranges;

    std::optional<std::size_t> moved;
    std::int64_t best = 0;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (std::count(used.begin(), used.end(), ranges[i]) == 0) continue;
      RangeValues trial = values;
      const auto found = nearest(values[i], point.test().parameters[ranges[i]].range, landmarks,
                                 [&](std::int64_t value) {
                                   point.set(ranges[i], trial[i] = value);
                                   return satisfied(point) > failing && !taken.contains(trial);
                                 });
      point.set(ranges[i], values[i]);
      if (found && (!moved || distance(*found, values[i]) < distance(best, values[*moved]))) {
        moved = i;
        best = *found;
      }
    }
    if (!moved) return false;
    point.set(ranges[*moved], values[*moved] = best);
  }
  return !taken.contains(values);
}

}  // namespace sil::plan
