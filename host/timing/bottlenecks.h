#pragma once

#include "host/result/result.h"
#include "proto/sil/run.pb.h"

namespace sil::timing {

// Whether it is a CUDA call that allocates, pins or frees memory.
bool is_allocation(const v1::Timeline::Span& span);

// Those that are evident, the costliest first. docs/timeline.md states each rule.
std::vector<Timeline::Bottleneck> bottlenecks_of(const v1::Timeline& recorded);

}  // namespace sil::timing
