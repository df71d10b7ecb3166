#pragma once

#include <span>
#include <string>

#include "host/result/result.h"

namespace sil::report {

// The tests' timelines in the Trace Event Format, which Perfetto opens: a process for each test,
// and a thread for each row. Each starts at 0.
std::string to_trace(std::span<const RunResult> runs);

}  // namespace sil::report
