#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// `sil record`. Returns the exit code.
int record_command(const RunOptions& options);

}  // namespace sil::cli
