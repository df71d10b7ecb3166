#pragma once

#include <memory>

#include "target-agent/supervise/case_runner.h"
#include "target-agent/supervise/worker.h"

namespace sil::tools {

// Runs a build for coverage in the CPU target's `worker`.
std::unique_ptr<supervise::CaseRunner> open_coverage(os::Command worker,
                                                     supervise::Cancelled cancelled);

}  // namespace sil::tools
