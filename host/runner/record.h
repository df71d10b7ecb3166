#pragma once

#include "host/runner/selection.h"
#include "host/target/agent_client.h"

namespace sil::runner {

struct Recorded {
  // Empty if there is nothing to record, or if it failed.
  std::filesystem::path file;
  std::optional<Finding> error;
  // The keys of the Python and Octave functions that a run will still call.
  std::vector<std::string> left_out;
};

// Calls the references and `prepare` functions of `tests`, one test at a time, and saves what they
// give in `folder`. Throws target::TargetLost and std::system_error.
void record(const std::vector<PlannedTest>& tests, const std::filesystem::path& folder,
            std::uint64_t seed, target::AgentClient& agent,
            const std::function<void(const PlannedTest&, const Recorded&)>& on_test);

}  // namespace sil::runner
