#pragma once

#include "host/cli/command.h"

namespace sil::cli {

// Reads `paths`, `target`, `filters`, `seed` and `json`. Returns an exit code as run_command does;
// kExitFailed means that a mutant survived.
int mutate_command(const RunOptions& options);

}  // namespace sil::cli
