#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "target-agent/supervise/case_runner.h"
#include "target-agent/supervise/worker.h"

namespace sil::tools {

// Runs GPU workers under compute-sanitizer. Thread-safe.
class Sanitizers {
 public:
  // `worker` starts the GPU's worker. The result must not outlive this.
  std::unique_ptr<supervise::CaseRunner> open(v1::Tool tool, os::Command worker,
                                              supervise::Cancelled cancelled);

 private:
  class Runner;

  // A clean log means nothing until the tool has been seen to report a planted fault on this
  // device. Throws ToolError.
  void prove(v1::Tool tool, const os::Command& worker, const std::filesystem::path& folder,
             const supervise::Cancelled& cancelled);

  std::mutex mutex_;
  std::set<v1::Tool> proven_;
};

}  // namespace sil::tools
