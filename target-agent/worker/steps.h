#pragma once

#include <chrono>
#include <functional>

#include "common/os/shared_arena.h"
#include "target-agent/worker/backend.h"
#include "target-agent/worker/shortage.h"

namespace sil::worker {

// Calls `step`, and makes faults of what it throws.
template <class Result, class Step>
Result attempt(const Step& step) {
  Result failed;
  try {
    return step();
  } catch (const FaultError& error) {
    *failed.add_faults() = error.fault;
  } catch (const std::bad_alloc&) {
    *failed.add_faults() = out_of_memory("its arrays don't fit in memory");
  }
  return failed;
}

// Makes one run of a case, step by step, with the arrays in `memory`. `on_wait` hears of the time
// that a paced run spends waiting, and a measured one repeating.
v1::RunResult run_steps(Backend& backend, const v1::Case& request, const v1::Run& run,
                        os::SharedPages& memory,
                        const std::function<void(std::chrono::milliseconds)>& on_wait);

// Offers the backend a run that run_steps() will be asked for. Returns whether it has started.
bool start_ahead(Backend& backend, const v1::Case& request, const v1::Run& run,
                 os::SharedPages& memory);

// The step that is running, in a case that has steps. Any thread or signal handler may ask.
std::optional<std::uint32_t> current_step();

}  // namespace sil::worker
