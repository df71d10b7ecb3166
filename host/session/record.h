#pragma once

#include "host/plan/selection.h"
#include "host/target/agent_client.h"

namespace sil::session {

struct Recorded {
  // Empty if there is nothing to record, or if it failed.
  std::filesystem::path file;
  std::optional<Finding> error;
  // The keys of the Python and Octave functions that a run will still call.
  std::vector<std::string> left_out;
};

// Calls the references and `prepare` functions of `tests`, one test at a time, and saves what they
// give in `folder`. Throws target::TargetLost and std::system_error.
void record(const std::vector<plan::PlannedTest>& tests, const std::filesystem::path& folder,
            std::uint64_t seed, target::AgentClient& agent,
            const std::function<void(const plan::PlannedTest&, const Recorded&)>& on_test);

}  // namespace sil::session
