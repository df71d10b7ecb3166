#pragma once

#include <deque>

#include "host/cli/run_options.h"
#include "host/session/session.h"

// From the flags that name targets to sessions. These throw InputError.
namespace sil::cli {

// Refuses a tool that the other flags rule out.
void check_tool_options(const RunOptions& options);

// This machine, as --target, --gpus and the tool ask for it.
session::Target local_target(const RunOptions& options);

// One for each board that was named, or for `sil` one on this machine.
std::deque<session::Session> sessions_for(const RunOptions& options);

}  // namespace sil::cli
