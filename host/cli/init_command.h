#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// Writes a first suite for the sources at `paths` into `folder`, and replaces no file. Throws
// InputError.
int init_command(const RunOptions& options, const std::string& folder);

}  // namespace sil::cli
