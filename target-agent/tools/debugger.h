#pragma once

#include <memory>
#include <string>

#include "target-agent/supervise/case_runner.h"
#include "target-agent/supervise/worker.h"

namespace sil::tools {

struct DebugSettings {
  os::Command worker;
  bool on_gpu = false;
  // The function to stop at.
  std::string function;
  // The client's standard input. Its output is ours too.
  int input = -1;
};

// Runs one case under gdb or cuda-gdb, in the process group of our parent, so that the terminal
// treats it as part of that job. The run lasts until the user leaves the debugger.
std::unique_ptr<supervise::CaseRunner> open_debugger(DebugSettings settings,
                                                     supervise::Cancelled cancelled);

}  // namespace sil::tools
