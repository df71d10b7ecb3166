#pragma once

#include "host/result/result.h"
#include "proto/sil/run.pb.h"

namespace sil::timing {

// Lays the spans out in rows, repeats each NVTX range over the GPU's work that it queued, and names
// the bottlenecks.
Timeline timeline_of(const v1::Timeline& recorded);

}  // namespace sil::timing
