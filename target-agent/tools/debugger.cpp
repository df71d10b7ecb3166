#include "target-agent/tools/debugger.h"

#include <fmt/core.h>
#include <unistd.h>

#include "proto/wire/faults.h"
#include "target-agent/tools/tool.h"
#include "target-agent/worker/channel.h"

namespace sil::tools {
namespace {

using supervise::Worker;

constexpr std::chrono::hours kForever(24 * 365);

std::vector<std::string> commands_to_reach(const std::string& function, bool is_kernel,
                                           bool on_gpu) {
  std::vector<std::string> commands = {"set breakpoint pending on", "set print thread-events off"};
  if (is_kernel && on_gpu) {
    // cuda-gdb does not find a template's instance by name.
    commands.insert(commands.end(), {"set cuda break_on_launch application", "run",
                                     "set cuda break_on_launch none"});
  } else if (is_kernel) {
    // The function itself only queues its body. This is where the first thread enters that.
    commands.insert(commands.end(),
                    {"tbreak -qualified silpil_cpu::thread_begins", "run", "step", "step"});
  } else {
    // A debugger spells template arguments in its own way, and needs none.
    commands.insert(commands.end(),
                    {"tbreak -qualified " + function.substr(0, function.find('<')), "run"});
  }
  return commands;
}

class DebugRunner : public supervise::CaseRunner {
 public:
  DebugRunner(DebugSettings settings, supervise::Cancelled cancelled)
      : settings_(std::move(settings)), cancelled_(std::move(cancelled)) {}

  v1::Loaded load(const v1::Load& request) override {
    *requests_.emplace_back().mutable_load() = request;
    v1::Loaded loaded;
    try {
      worker_.emplace(command(request.is_kernel()), settings_.input);
      std::optional<v1::WorkerReply> reply = next_reply();
      if (!reply) throw ToolError("the debugger ended before the case could start");
      if (!reply->has_loaded()) throw ToolError("under the debugger: " + reply->failure());
      loaded = reply->loaded();
    } catch (const std::runtime_error& error) {
      *loaded.add_faults() = tool_fault(error.what());
    }
    loaded.set_tool(v1::TOOL_DEBUGGER);
    return loaded;
  }

  void run(const v1::Case& request, supervise::RunResults& results) override {
    if (request.runs_size() != 1) throw std::invalid_argument("a debugger takes one run");
    *requests_.emplace_back().mutable_run()->add_cases() = request;
    worker_->send(requests_.back());
    v1::WorkerRequest finish;
    finish.set_finish(true);

    v1::RunResult& result = *results.Add();
    result.set_worker_lost(true);
    *result.add_faults() = wire::make_fault(v1::Fault::CRASH, "was ended in the debugger");
    while (const auto reply = next_reply()) {
      if (!reply->has_result()) continue;
      result = reply->result();
      if (!result.worker_lost()) worker_->send(finish);
    }
  }

  [[nodiscard]] bool is_alive() const override { return worker_.has_value(); }

 private:
  [[nodiscard]] os::Command command(bool is_kernel) const {
    const auto debugger =
        settings_.on_gpu ? find_tool("cuda-gdb", "SIL_CUDA_GDB") : find_tool("gdb", "SIL_GDB");
    std::vector<std::string> words = {debugger.string(), "--quiet"};
    for (const std::string& line :
         commands_to_reach(settings_.function, is_kernel, settings_.on_gpu)) {
      words.insert(words.end(), {"-ex", line});
    }
    words.emplace_back("--args");
    os::Command made = settings_.worker;
    made.arguments.insert(made.arguments.begin(), words.begin(), words.end());
    // The first launch must be the user's, and not one that poisons or guards.
    if (is_kernel && settings_.on_gpu) made.arguments.emplace_back("--plain");
    made.environment[worker::kDebuggedVariable] = "1";
    made.process_group = ::getpgid(::getppid());
    return made;
  }

  // Nothing once the debugger has ended. A worker that the user starts anew is given everything
  // again.
  std::optional<v1::WorkerReply> next_reply() {
    for (;;) {
      const Worker::Outcome outcome = worker_->receive(kForever, cancelled_);
      const auto* reply = std::get_if<v1::WorkerReply>(&outcome);
      if (reply == nullptr) break;
      if (!reply->has_hello()) return *reply;
      if (!reply->hello().has_device()) {
        throw ToolError("under the debugger: " + reply->hello().problem());
      }
      for (const v1::WorkerRequest& request : requests_) worker_->send(request);
    }
    worker_.reset();
    return std::nullopt;
  }

  DebugSettings settings_;
  supervise::Cancelled cancelled_;
  std::vector<v1::WorkerRequest> requests_;
  std::optional<Worker> worker_;
};

}  // namespace

std::unique_ptr<supervise::CaseRunner> open_debugger(DebugSettings settings,
                                                     supervise::Cancelled cancelled) {
  return std::make_unique<DebugRunner>(std::move(settings), std::move(cancelled));
}

}  // namespace sil::tools
