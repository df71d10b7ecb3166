#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// Runs each shard as a task of a job array, follows them, and merges their results. Returns the
// exit code, or throws InputError.
int run_on_slurm(const RunOptions& options);

}  // namespace sil::cli
