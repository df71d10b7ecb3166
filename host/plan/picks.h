#pragma once

#include <cstdint>
#include <vector>

#include "host/plan/space.h"

namespace sil::plan {

class Random {
 public:
  explicit Random(std::uint64_t key) : key_(key) {}

  // Both ends included.
  std::int64_t between(std::int64_t first, std::int64_t last);
  // Each order of magnitude above the range's start is as likely as another.
  std::int64_t any_scale(suite::Range range);

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

// A range with no more values than this is taken whole.
constexpr std::uint64_t kShortRange = 32;

// The values of one range parameter that are worth testing, ascending. The launch at `point` tells
// where its block and tile edges lie.
std::vector<std::int64_t> pick_values(Point point, std::size_t parameter, std::uint64_t seed);

}  // namespace sil::plan
