#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// `sil run --watch`. It ends at a signal, or if the target can't be reached.
int watch_command(const RunOptions& options);

}  // namespace sil::cli
