#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

// Writes the reports of the stored results that `options.paths` names. If none is asked for, it is
// the page, beside them. Returns the exit code.
int report_command(RunOptions options);

}  // namespace sil::cli
