#pragma once

#include <algorithm>

#include "proto/sil/run.pb.h"

namespace sil::wire {

// Tentative faults don't count: correct code may have them too.
inline bool has_certain_fault(const v1::RunResult& result) {
  return std::any_of(result.faults().begin(), result.faults().end(),
                     [](const v1::Fault& fault) { return !fault.tentative(); });
}

}  // namespace sil::wire
