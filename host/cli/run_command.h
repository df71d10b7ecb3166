#pragma once

#include "host/cli/command.h"

namespace sil::cli {

// Returns the exit code: one of the kExit constants, or 128 plus the signal that interrupted it.
int run_command(const RunOptions& options);

}  // namespace sil::cli
