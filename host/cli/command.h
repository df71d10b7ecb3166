#pragma once

#include <span>
#include <string>

#include "common/base/bug.h"
#include "host/cli/run_options.h"
#include "host/session/outcome.h"

// What the commands share.
namespace sil::cli {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitMistake = 2;
constexpr int kExitNoTarget = 3;

using session::kInterrupted;
using session::kUnfinished;

// kExitBug if the problem is a bug of ours, and else `otherwise`.
int exit_code_for(const std::string& problem, int otherwise);

// Of a run that was not interrupted.
int exit_code_of(const RunResult& run);
int exit_code_of(std::span<const RunResult> runs);

// In columns; 0 if unknown.
unsigned terminal_width();

// Returns `code`, or if that is 0 and what was printed could not be written to its file, 2. A
// reader that has left a pipe has had all that it wanted.
int unless_output_is_lost(int code);

void complain(const std::string& message);

}  // namespace sil::cli
