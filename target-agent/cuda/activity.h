#pragma once

#include <span>

#include "target-agent/cuda/cupti.h"

// What CUPTI's records, in the order of their starts, say about the user's calls.
namespace sil::cuda {

// For each stretch between a begin mark and an end mark: the seconds in which any kernel ran.
std::vector<float> kernel_seconds_in(std::span<const cupti::Record> records);

// One call on the host, in CUPTI's time.
struct CallTimes {
  std::int64_t start = 0;
  std::int64_t returned = 0;
  // The GPU has finished too.
  std::int64_t finished = 0;
};

// Gives `result` the timeline of the calls, and the kernels that they launched.
void add_timeline(std::span<const cupti::Record> records, std::span<const CallTimes> calls,
                  v1::RunResult& result);

}  // namespace sil::cuda
