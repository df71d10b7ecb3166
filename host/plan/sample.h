#pragma once

#include <cstdint>
#include <set>

#include "host/plan/space.h"
#include "host/plan/where.h"

namespace sil::plan {

// The values of the ranges at which one combination is tested; all satisfy `where`. A test without
// ranges gets one empty list, or none.
std::set<RangeValues> sample_ranges(const Space& space, const Where& where, std::size_t combination,
                                    std::uint64_t seed);

// The product of the values stands for the work of a case. The sample has large values meet only
// below the first of these, and the last values below the second.
constexpr double kMostWork = 1 << 22;
constexpr double kMostWorkAtLastValues = 1 << 24;
double work_of(const RangeValues& values);

}  // namespace sil::plan
