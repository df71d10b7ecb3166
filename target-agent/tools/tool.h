#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/os/files.h"
#include "target-agent/supervise/session.h"

// What the sanitizers, coverage and debuggers share.
namespace sil::tools {

// A tool is missing or did not do its job.
struct ToolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

v1::Fault tool_fault(const std::string& message);

// The program that `variable` names, else `name` in PATH or in the CUDA Toolkit. Throws ToolError.
std::filesystem::path find_tool(const std::string& name, const char* variable);

// One batch in a worker of its own, which a tool watches. Its failures become TOOL_ERROR faults.
class WatchedRunner : public supervise::CaseRunner {
 public:
  v1::Loaded load(const v1::Load& request) final;
  void run(const v1::Case& request, supervise::RunResults& results) final;
  void end_batch(v1::RunResult& last) final;
  [[nodiscard]] bool is_alive() const final { return session_ && session_->is_alive(); }

 protected:
  WatchedRunner(v1::Tool tool, supervise::Cancelled cancelled)
      : tool_(tool), cancelled_(std::move(cancelled)) {}

  // Returns what starts the worker. Both throw ToolError.
  virtual os::Command prepare(v1::Load& request) = 0;
  // The worker has ended.
  virtual void report(v1::RunResult& last) = 0;

  [[nodiscard]] v1::Tool tool() const { return tool_; }
  [[nodiscard]] const supervise::Cancelled& cancelled() const { return cancelled_; }
  // For the tool's files.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  v1::Tool tool_;
  supervise::Cancelled cancelled_;
  os::TemporaryFolder folder_{os::scratch_folder()};
  std::optional<supervise::WorkerPool> pool_;
  std::optional<supervise::Session> session_;
};

}  // namespace sil::tools
