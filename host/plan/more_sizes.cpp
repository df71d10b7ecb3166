#include "host/plan/more_sizes.h"

#include <algorithm>
#include <set>

#include "host/plan/covering.h"
#include "host/plan/sample.h"
#include "host/support/input_error.h"
#include "host/vectors/number.h"

namespace sil::plan {
namespace {

using vectors::Whole;

// An added size may also be as large as the largest core case.
constexpr std::uint64_t kMostAddedBytes = 32 << 20;

// With more, only enough combinations get the added sizes for every listed value to occur.
constexpr std::size_t kFewCombinations = 4;

constexpr int kMostStepsTowardsCorner = 6;

// Up to three multiples of `alignment` in the range, or of the largest lower power of two that has
// `fewest`. Odd multiples are taken for the least alignment, so that they have no higher one.
RangeValues multiples_in(suite::Range range, std::int64_t alignment, std::size_t fewest) {
  const std::int64_t stride = alignment == 4 ? 8 : 0;
  for (; alignment > 0; alignment /= 2) {
    RangeValues values;
    const Whole lowest = std::max<Whole>(range.first, range.last > 40 ? 12 : 1);
    for (Whole value = (lowest + alignment - 1) / alignment * alignment;
         value <= range.last && values.size() < 3; value += std::max(alignment, stride))
      values.push_back(static_cast<std::int64_t>(value));
    if (values.size() >= fewest) return values;
  }
  return {range.last};
}

// Any two ranges are unequal both ways round, since a stride of the wrong one shows only then.
std::vector<RangeValues> aligned_rows(const Space& space) {
  std::vector<RangeValues> rows;
  const std::size_t count = space.ranges().size();
  // Each order says which multiple each range takes; further ranges start it again.
  const auto add = [&](std::int64_t alignment, std::size_t fewest,
                       std::initializer_list<std::array<std::size_t, 3>> orders) {
    for (const auto& order : orders) {
      RangeValues& row = rows.emplace_back();
      for (std::size_t i = 0; i < count; ++i) {
        const RangeValues values =
            multiples_in(space.test().parameters[space.ranges()[i]].range, alignment, fewest);
        row.push_back(values[std::min(order.at(i % 3), values.size() - 1)]);
      }
      if (work_of(row) > kMostWork) rows.pop_back();
    }
  };
  add(4, 1, {{0, 1, 2}, {2, 1, 0}});
  add(32, 2, {{0, 1, 2}, {2, 1, 0}});
  if (count > 2) add(32, 2, {{0, 2, 1}, {2, 0, 1}});
  add(128, 1, {{0, 1, 0}, {1, 0, 0}});
  if (count > 2) add(128, 1, {{0, 0, 1}});
  add(256, 1, {{0, 0, 0}});
  return rows;
}

class SizeAdder {
 public:
  SizeAdder(const Space& space, const CaseMaker& maker, CorePicks core)
      : space_(space),
        maker_(maker),
        core_(core),
        where_(space),
        most_bytes_(std::max(kMostAddedBytes, core.back().size.total_bytes)) {}

  MoreSizes run() && {
    const std::set<std::size_t> combinations = combinations_to_extend();
    for (const Pick& pick : core_) {
      if (combinations.contains(pick.coordinates.combination))
        taken_.emplace(pick.coordinates.combination, pick.coordinates.range_values);
    }
    for (const RangeValues& row : aligned_rows(space_)) {
      for (const std::size_t combination : combinations) add(combination, row, Origin::aligned);
    }
    for (const std::size_t combination : combinations) add_corner(combination);
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::set<std::size_t> combinations_to_extend() const {
    std::set<std::size_t> combinations;
    for (const Pick& pick : core_) combinations.insert(pick.coordinates.combination);
    if (combinations.size() <= kFewCombinations) return combinations;
    combinations.clear();
    for (const Pick* pick : Covering(space_, core_, most_bytes_).all())
      combinations.insert(pick->coordinates.combination);
    return combinations;
  }

  // The suite is not to be refused for a size that it has never had to allow for.
  void add(std::size_t combination, RangeValues values, Origin origin) try {
    Pick pick{.coordinates = {combination, 0, std::move(values)}, .origin = origin};
    const Point point = space_.point(pick.coordinates);
    if (!where_.allows(point) &&
        (origin == Origin::aligned || !where_.settle(point, pick.coordinates.range_values, {})))
      return;
    if (!taken_.emplace(combination, pick.coordinates.range_values).second) return;
    pick.size = maker_.size_at(pick.coordinates);
    if (pick.size.total_bytes <= most_bytes_) {
      result_.picks.push_back(std::move(pick));
    } else if (origin == Origin::corner && !result_.left_out) {
      result_.left_out = std::move(pick);
    }
  } catch (const InputError&) {
    return;
  }

  [[nodiscard]] RangeValues last_values(int halvings) const {
    RangeValues values;
    for (const std::size_t parameter : space_.ranges()) {
      const suite::Range range = space_.test().parameters[parameter].range;
      const std::int64_t share = std::max<std::int64_t>(range.last >> halvings, 1);
      values.push_back(std::clamp(share, range.first, range.last));
    }
    return values;
  }

  void add_corner(std::size_t combination) {
    if (work_of(last_values(0)) <= kMostWorkAtLastValues ||
        taken_.contains({combination, last_values(0)}))
      return;
    const int halvings = space_.ranges().size() == 2 ? 2 : 1;
    for (int step = kMostStepsTowardsCorner; step > 0; --step) {
      const RangeValues values = last_values(step * halvings);
      if (work_of(values) > 2 * kMostWork && values != last_values(0))
        add(combination, values, Origin::towards_corner);
    }
    add(combination, last_values(0), Origin::corner);
  }

  const Space& space_;
  const CaseMaker& maker_;
  CorePicks core_;
  Where where_;
  std::uint64_t most_bytes_;
  std::set<std::pair<std::size_t, RangeValues>> taken_;
  MoreSizes result_;
};

}  // namespace

MoreSizes more_sizes_for(const Space& space, const CaseMaker& maker, CorePicks core) {
  return space.ranges().size() < 2 ? MoreSizes() : SizeAdder(space, maker, core).run();
}

}  // namespace sil::plan
