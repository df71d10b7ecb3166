#pragma once

#include "host/cli/run_options.h"
#include "host/schedule/runner.h"

// What --sanitize, --coverage and --debug ask of a run. These throw InputError.
namespace sil::cli {

passes::Tools::Kind tool_of(const RunOptions& options);

// Refuses those that the other options rule out.
void check_tool_options(const RunOptions& options);

// For the private agent: "auto", "gpu" or "cpu".
std::string local_target(const RunOptions& options);

// Leaves the first case of the only test.
void narrow_for_debugger(std::vector<plan::PlannedTest>& tests);

// Refuses a target that the tool does not work on.
void check_target(const RunOptions& options, const TargetInfo& target);

}  // namespace sil::cli
