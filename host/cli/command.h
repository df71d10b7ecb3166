#pragma once

#include <span>
#include <string>

#include "host/cli/run_options.h"

// What the commands share.
namespace sil::cli {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitMistake = 2;
constexpr int kExitNoTarget = 3;

constexpr const char* kUnfinished = "the run did not finish";

// Of a run that was not interrupted.
int exit_code_of(const RunResult& run);
int exit_code_of(std::span<const RunResult> runs);

// In columns; 0 if unknown.
unsigned terminal_width();

// A report is written at the start too, as incomplete. So a path that can't be written is found at
// once, and an earlier run's report is never taken for that of a run that was killed. A pipe, a
// device or a link gets only the final one.
bool takes_early_report(const std::string& path);

void complain(const std::string& message);

}  // namespace sil::cli
