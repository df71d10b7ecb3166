#pragma once

#include <atomic>

#include "host/examine/rig.h"
#include "host/examine/tally.h"

namespace sil::examine {

// If `tally` has a new failure in a test with ranges, lowers each range in turn for as long as the
// case still fails. The lowest values are all tried, as far as that is cheap; above them it
// bisects.
void shrink(const suite::Test& test, std::uint64_t seed, Rig& rig, Tally& tally,
            const std::atomic<bool>& stopping);

}  // namespace sil::examine
