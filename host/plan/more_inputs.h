#pragma once

#include <functional>
#include <vector>

#include "host/plan/comparands.h"
#include "host/plan/pick.h"

namespace sil::plan {

// The picks that give other inputs to the sizes of `core`: each default distribution for the listed
// values that have not met it, and the variations. `comparands` is called only if they are of use.
std::vector<Pick> more_inputs_for(const Space& space, const CaseMaker& maker, CorePicks core,
                                  const std::function<Comparands()>& comparands);

}  // namespace sil::plan
