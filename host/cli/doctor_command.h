#pragma once

#include "host/cli/command.h"

namespace sil::cli {

// With "-" for `options.json`, that is printed in place of the text. Returns the exit code of
// running the kernel. Throws InputError.
int doctor_command(const RunOptions& options);

}  // namespace sil::cli
