#pragma once

#include "host/cli/run_options.h"

namespace sil::cli {

struct Listing {
  bool with_cases = true;
  bool as_json = false;
};

// Prints what a run with these options would run. Throws InputError.
int list_command(const RunOptions& options, const Listing& listing);

}  // namespace sil::cli
