#pragma once

#include <algorithm>
#include <string>

#include "proto/sil/run.pb.h"

namespace sil::wire {

inline v1::Fault make_fault(v1::Fault::Kind kind, const std::string& message,
                            const std::string& argument = {}) {
  v1::Fault fault;
  fault.set_kind(kind);
  fault.set_message(message);
  fault.set_argument(argument);
  return fault;
}

// Tentative faults don't count: correct code may have them too.
inline bool has_certain_fault(const v1::RunResult& result) {
  return std::any_of(result.faults().begin(), result.faults().end(),
                     [](const v1::Fault& fault) { return !fault.tentative(); });
}

}  // namespace sil::wire
