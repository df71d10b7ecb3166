#pragma once

#include "host/reference/script.h"
#include "host/session/session.h"

namespace sil::session {

struct Recorded {
  // Empty if there is nothing to record, or if it failed.
  std::filesystem::path file;
  std::optional<Finding> error;
  // The keys of the Python and Octave functions that a run will still call.
  std::vector<std::string> left_out;
};

using OnRecorded = std::function<void(const plan::PlannedTest&, const Recorded&)>;

// Calls the references and `prepare` functions of `tests`, one test at a time, and saves what they
// give in `folder`. It needs no GPU, so `session` may well be on the CPU target. Throws
// std::system_error, and target::TargetLost, as it also does after `stop`. `tell` hears of
// scripts that take long.
void record(Session& session, const Tests& tests, const std::filesystem::path& folder,
            std::uint64_t seed, const OnRecorded& on_test, const reference::Script::Tell& tell,
            const std::stop_token& stop = {});

}  // namespace sil::session
