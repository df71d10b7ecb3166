#pragma once

#include "host/result/result.h"
#include "host/timing/recorded.h"

namespace sil::timing {

// Lays the spans out in rows, repeats each NVTX range over the GPU's work that it queued, and names
// the bottlenecks.
Timeline timeline_of(const Trace& recorded);

}  // namespace sil::timing
