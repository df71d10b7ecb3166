#include "host/plan/picks.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "host/vectors/number.h"
#include "host/vectors/random.h"

namespace sil::plan {
namespace {

using vectors::Whole;

constexpr std::size_t kFewestPicks = 20;

std::uint64_t span_of(suite::Range range) {
  return static_cast<std::uint64_t>(Whole{range.last} - range.first);
}

// Empty if one has no value here; resolving reports that, if a case comes to it.
std::vector<std::int64_t> values_of(const std::vector<suite::Expression>& expressions,
                                    const Point& point) {
  std::vector<std::int64_t> values;
  try {
    for (const suite::Expression& each : expressions)
      values.push_back(each.integer(point.numbers()));
  } catch (const suite::Mistake&) {
    values.clear();
  }
  return values;
}

// The first value of the range for which `reached` holds, taking it to hold from there on.
template <class Predicate>
std::int64_t first_where(suite::Range range, const Predicate& reached) {
  while (range.first < range.last) {
    const std::int64_t middle = std::midpoint(range.first, range.last);
    if (reached(middle)) {
      range.last = middle;
    } else {
      range.first = middle + 1;
    }
  }
  return range.first;
}

class Picks {
 public:
  explicit Picks(suite::Range range) : range_(range), values_{range.first, range.last} {}

  void add(Whole value) {
    if (value >= range_.first && value <= range_.last)
      values_.insert(static_cast<std::int64_t>(value));
  }

  void add_around(Whole edge) {
    for (const int offset : {-1, 0, 1}) add(edge + offset);
  }

  // The first positive multiple of `size` in the range.
  [[nodiscard]] Whole edge(Whole size) const {
    return (std::max<Whole>(range_.first, 1) + size - 1) / size * size;
  }

  [[nodiscard]] std::size_t count() const { return values_.size(); }
  [[nodiscard]] std::vector<std::int64_t> sorted() const {
    return {values_.begin(), values_.end()};
  }

 private:
  suite::Range range_;
  std::set<std::int64_t> values_;
};

void add_launch_edges(Point& point, std::size_t parameter, Picks& picks) {
  const suite::Test& test = point.test();
  const suite::Range range = test.parameters[parameter].range;
  const suite::Range positive = {std::max<std::int64_t>(range.first, 1), range.last};
  if (test.grid.empty() || positive.first >= positive.last) return;

  const auto grid_at = [&](std::int64_t value) {
    point.set(parameter, value);
    return values_of(test.grid, point);
  };
  const std::vector<std::int64_t> first_grid = grid_at(positive.first);
  const std::vector<std::int64_t> last_grid = grid_at(positive.last);
  for (const std::int64_t threads : values_of(test.block, point)) {
    if (threads < 4) continue;
    picks.add_around(picks.edge(threads));
    picks.add(picks.edge(threads) + threads);
    picks.add(picks.edge(threads) + threads + 1);
  }
  if (first_grid == last_grid) return;

  // A second block starts after one tile, however many elements a thread takes.
  const std::int64_t second =
      first_where(positive, [&](std::int64_t value) { return grid_at(value) != first_grid; });
  picks.add_around(second - 1);
  // Where a capped grid is full, its threads start to stride.
  const std::int64_t full =
      first_where(positive, [&](std::int64_t value) { return grid_at(value) == last_grid; });
  if (full < positive.last / 2) picks.add_around(Whole{full} - 1 + (second - positive.first));
}

}  // namespace

std::int64_t Random::between(std::int64_t first, std::int64_t last) {
  const __uint128_t count = __uint128_t{span_of({first, last})} + 1;
  return static_cast<std::int64_t>(
      first + static_cast<Whole>(vectors::mix(key_, counter_++) * count >> 64));
}

std::int64_t Random::any_scale(suite::Range range) {
  const auto bits = static_cast<std::int64_t>(std::bit_width(span_of(range)));
  const Whole reach = Whole{1} << between(std::min<std::int64_t>(bits, 4), bits);
  const Whole last = std::min<Whole>(range.first + reach, range.last);
  return between(range.first, static_cast<std::int64_t>(last));
}

std::vector<std::int64_t> pick_values(Point point, std::size_t parameter, std::uint64_t seed) {
  const suite::Parameter& declared = point.test().parameters[parameter];
  const suite::Range range = declared.range;
  Picks picks(range);
  if (span_of(range) < kShortRange) {
    for (Whole value = range.first; value < range.last; ++value) picks.add(value);
    return picks.sorted();
  }

  for (const int small : {-1, 0, 1, 2, 3, 7}) picks.add(small);
  for (const int size : {32, 256, 1024}) picks.add_around(picks.edge(size));
  for (const int size : {16, 64, 128}) picks.add(picks.edge(size));
  // Also past what 16 bits can index, and past the limit of a grid's y and z.
  for (const int size : {64, 128, 4096, 65536}) picks.add(picks.edge(size) + 1);
  add_launch_edges(point, parameter, picks);

  Random random(
      vectors::mix(vectors::mix(seed, hash_of(point.test().name)), hash_of(declared.name)));
  picks.add(random.between(range.first, range.last));
  const std::size_t wanted =
      std::min<std::uint64_t>(std::max(picks.count() + 3, kFewestPicks), span_of(range));
  while (picks.count() < wanted) picks.add(random.any_scale(range));
  return picks.sorted();
}

}  // namespace sil::plan
