#pragma once

#include "host/result/result.h"
#include "host/session/timing_plan.h"

// Which earlier results a run may take over. schedule::Resumption then decides test by test.
namespace sil::session {

// Moves the tests of `earlier` into those of `runs` that are on the same board. Throws InputError,
// which names `file`, if any are of another seed or of another board.
void take_over(std::vector<RunResult> earlier, const std::string& file,
               std::vector<RunResult>& runs);

// Throws InputError if there are earlier results, and they are from another kind of device.
void check_same_device(const TargetInfo& earlier, const TargetInfo& now);

// Spells out all but the suite and the target that a verdict depends on.
std::string settings_of(const Options& options, const TimingPlan& timing);

}  // namespace sil::session
