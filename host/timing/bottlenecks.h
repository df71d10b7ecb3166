#pragma once

#include "host/result/result.h"
#include "host/timing/recorded.h"

namespace sil::timing {

// Whether it is a CUDA call that allocates, pins or frees memory.
bool is_allocation(const Activity& span);

// Those that are evident, the costliest first. docs/timeline.md states each rule.
std::vector<Timeline::Bottleneck> bottlenecks_of(const Trace& recorded);

}  // namespace sil::timing
