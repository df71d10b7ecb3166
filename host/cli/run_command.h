#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;
constexpr int kExitMistake = 2;
constexpr int kExitNoTarget = 3;

// Returns the exit code: one of the above, or 128 plus the signal that interrupted it.
int run_command(const RunOptions& options);

}  // namespace sil::cli
