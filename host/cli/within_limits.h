#pragma once

#include "host/cli/command_line.h"

namespace sil::cli {

// Runs the program under the process's limits. It does not succeed if `ulimit -f` has cut its
// output short.
int run_within_limits(Program program, int count, char** arguments);

}  // namespace sil::cli
