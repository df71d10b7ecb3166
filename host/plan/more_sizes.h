#pragma once

#include <optional>
#include <vector>

#include "host/plan/pick.h"

namespace sil::plan {

// Values of several ranges that only matter together, and that sampling would hardly bring
// together.
struct MoreSizes {
  // Those at which every range is aligned, as fast paths need. Then the corner, where every range
  // has its last value, after some steps towards it that tell how long it will take.
  std::vector<Pick> picks;
  // A corner whose arrays are too large to be among them.
  std::optional<Pick> left_out;
};

MoreSizes more_sizes_for(const Space& space, const CaseMaker& maker, CorePicks core);

}  // namespace sil::plan
