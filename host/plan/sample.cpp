#include "host/plan/sample.h"

#include <algorithm>
#include <cmath>

#include "host/plan/picks.h"
#include "host/vectors/number.h"
#include "host/vectors/random.h"

namespace sil::plan {
namespace {

// The picked values of each range.
using Columns = std::vector<std::vector<std::int64_t>>;

// For a test with several ranges.
constexpr std::size_t kSampledCases = 100;
constexpr std::size_t kSmallPicks = 4;

std::vector<RangeValues> cross(const Columns& columns) {
  std::vector<RangeValues> rows(1);
  for (const std::vector<std::int64_t>& column : columns) {
    std::vector<RangeValues> longer;
    for (const RangeValues& row : rows) {
      for (const std::int64_t value : column) longer.emplace_back(row).push_back(value);
    }
    rows = std::move(longer);
  }
  return rows;
}

// `count` rows, in which each value of each column occurs.
std::vector<RangeValues> shuffled_rows(Columns columns, std::size_t count, Random& random) {
  std::vector<RangeValues> rows(count);
  for (std::vector<std::int64_t>& column : columns) {
    for (std::size_t i = 1; i < column.size(); ++i)
      std::swap(column[i], column[random.between(0, i)]);
    for (std::size_t i = 0; i < count; ++i) rows[i].push_back(column[i % column.size()]);
  }
  return rows;
}

// Keeps one value of the row, and makes the others small.
RangeValues alone(RangeValues row, std::size_t kept, const Columns& columns, Random& random) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i != kept)
      row[i] = columns[i][random.between(0, std::min(columns[i].size(), kSmallPicks) - 1)];
  }
  return row;
}

std::vector<RangeValues> sample(const Columns& columns, std::size_t wanted, Random& random) {
  std::size_t longest = 0;
  double crossed = 1;
  RangeValues firsts;
  RangeValues lasts;
  for (const std::vector<std::int64_t>& column : columns) {
    longest = std::max(longest, column.size());
    crossed *= static_cast<double>(column.size());
    firsts.push_back(column.front());
    lasts.push_back(column.back());
  }
  if (crossed <= static_cast<double>(std::max(wanted, longest))) return cross(columns);

  std::set<RangeValues> rows = {firsts};
  if (work_of(lasts) <= kMostWorkAtLastValues) rows.insert(lasts);
  for (const RangeValues& row : shuffled_rows(columns, longest, random)) {
    if (work_of(row) <= kMostWork) {
      rows.insert(row);
    } else {
      for (std::size_t i = 0; i < row.size(); ++i) rows.insert(alone(row, i, columns, random));
    }
  }
  for (int round = 0; round < 16 && rows.size() < wanted; ++round) {
    for (const RangeValues& row : shuffled_rows(columns, longest, random)) {
      if (rows.size() < wanted && work_of(row) <= kMostWork) rows.insert(row);
    }
  }
  return {rows.begin(), rows.end()};
}

}  // namespace

double work_of(const RangeValues& values) {
  double work = 1;
  for (const std::int64_t value : values)
    work *= std::max(1.0, std::fabs(static_cast<double>(value)));
  return work;
}

std::set<RangeValues> sample_ranges(const Space& space, const Where& where, std::size_t combination,
                                    std::uint64_t seed) {
  const std::vector<std::size_t>& ranges = space.ranges();
  Point point = space.point(combination);
  Columns columns;
  double all_values = 1;
  for (const std::size_t parameter : ranges) {
    columns.push_back(pick_values(point, parameter, seed));
    const suite::Range range = space.test().parameters[parameter].range;
    all_values *= static_cast<double>(vectors::Whole{range.last} - range.first + 1);
  }
  Random random(vectors::mix(seed, space.hash_of_parameters(combination)));
  const std::vector<RangeValues> rows =
      sample(columns, kSampledCases / space.combinations(), random);

  std::set<RangeValues> taken;
  std::vector<RangeValues> refused;
  for (const RangeValues& row : rows) {
    for (std::size_t i = 0; i < ranges.size(); ++i) point.set(ranges[i], row[i]);
    if (where.allows(point)) {
      taken.insert(row);
    } else {
      refused.push_back(row);
    }
  }
  if (static_cast<double>(rows.size()) == all_values) return taken;

  for (RangeValues& row : refused) {
    if (where.settle(point, row, taken)) taken.insert(row);
  }
  // A sparse condition leaves few of the small picks, so others take their place.
  for (std::size_t tries = 0; tries < rows.size() && 2 * taken.size() < rows.size(); ++tries) {
    RangeValues row;
    for (const std::size_t parameter : ranges)
      row.push_back(random.any_scale(space.test().parameters[parameter].range));
    if ((ranges.size() == 1 || work_of(row) <= kMostWork) && where.settle(point, row, taken))
      taken.insert(row);
  }
  return taken;
}

}  // namespace sil::plan
