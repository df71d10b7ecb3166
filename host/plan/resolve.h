#pragma once

#include <cstdint>

#include "host/plan/case.h"
#include "host/plan/space.h"

namespace sil::plan {

// The case at `coordinates`, without its id. It does not consult `where`. Throws InputError.
Case resolve(const Space& space, std::uint64_t seed, Coordinates coordinates);

// Gives the arrays that `inputs` does not name another of the default distributions.
void set_distribution(const suite::Test& test, unsigned distribution, Case& planned);

}  // namespace sil::plan
