#include "target-agent/tools/tool.h"

#include <fmt/core.h>

#include <cstdlib>

#include "common/os/cuda_programs.h"
#include "proto/wire/faults.h"

namespace sil::tools {
namespace fs = std::filesystem;

v1::Fault tool_fault(const std::string& message) {
  return wire::make_fault(v1::Fault::TOOL_ERROR, message);
}

fs::path find_tool(const std::string& name, const char* variable) {
  if (const char* chosen = std::getenv(variable)) {
    if (const auto found = os::find_program(chosen)) return *found;
    throw ToolError(fmt::format("{} names {}, which can't be run", variable, chosen));
  }
  if (const auto found = os::find_in_path_or_toolkit(name)) return *found;
  throw ToolError(fmt::format("cannot find {}; install it, or set {}", name, variable));
}

v1::Loaded WatchedRunner::load(const v1::Load& request) {
  v1::Loaded loaded;
  try {
    v1::Load prepared = request;
    pool_.emplace(prepare(prepared), 1);
    loaded = session_.emplace(*pool_, cancelled_).load(prepared);
  } catch (const std::runtime_error& error) {
    // The device works without the tool, so this is not the loss of the target.
    *loaded.add_faults() = tool_fault(error.what());
  }
  loaded.set_tool(tool_);
  return loaded;
}

void WatchedRunner::run(const v1::Case& request, supervise::RunResults& results) {
  session_->run(request, results);
}

void WatchedRunner::end_batch(v1::RunResult& last) {
  session_->finish();
  try {
    report(last);
  } catch (const std::runtime_error& error) {
    *last.add_faults() = tool_fault(error.what());
  }
}

}  // namespace sil::tools
