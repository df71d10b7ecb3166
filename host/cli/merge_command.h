#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// `paths` are the shards' results. Returns the exit code that the whole run would have had.
int merge_command(const RunOptions& options);

// Shows runs that were made elsewhere, and writes their reports. Returns their exit code.
int present(const RunOptions& options, const std::vector<RunResult>& runs);

}  // namespace sil::cli
