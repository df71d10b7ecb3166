#pragma once

#include <span>

#include "host/plan/selection.h"
#include "host/timing/baseline.h"

namespace sil::shards {

// For each duration its shard, from 0. The longest go first, each to the shard that has least.
std::vector<unsigned> deal(std::span<const double> seconds, unsigned count);

// The tests of `shard`, in their order, and its plan. Every machine that has the same files,
// `settings` and baseline deals alike, wherever the files lie. `baseline` may be null. Throws
// InputError.
std::vector<plan::PlannedTest> take_share(const std::vector<plan::PlannedTest>& all,
                                          const timing::Baseline* baseline,
                                          const std::string& settings, Shard& shard);

}  // namespace sil::shards
