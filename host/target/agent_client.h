#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "host/target/connection.h"

namespace sil::target {

// An agent, as a run uses it. Thread-safe. Its calls throw TargetLost.
class AgentClient {
 public:
  struct Remote {
    // "the board jetson".
    std::string name;
    // Asks for its CPU target. Otherwise only an agent that was told to may run on its CPU.
    bool on_cpu = false;
    // A private agent that builds kernels, if this one has no compiler.
    AgentClient* host = nullptr;
  };

  // Starts an agent of our own, which ends with this object or this process. `target` is "auto",
  // "gpu" or "cpu". With `lend_input`, a debugger may read our standard input.
  static std::unique_ptr<AgentClient> start_private(
      const std::string& target, bool lend_input = false,
      const std::map<std::string, std::string>& environment = {});

  AgentClient(std::unique_ptr<Connection> connection, std::optional<Remote> remote)
      : connection_(std::move(connection)), remote_(std::move(remote)) {}

  [[nodiscard]] Connection& connection() const { return *connection_; }

  // It shares our files and memory.
  [[nodiscard]] bool is_private() const { return !remote_; }

  // Whether it is still there, whatever the state of its device. It does not throw.
  bool answers();

  // Also checks that it speaks our protocol, and that its device is one that was asked for.
  v1::Description describe(unsigned expected_runs, bool expects_drafts = false);

  // Sends the request's files first, if the agent lacks them.
  v1::BuildResponse build(const v1::BuildRequest& request);

  // Sends them as a blob, unless the agent has that. Returns its digest, or nothing if the agent
  // takes no blob so large.
  std::optional<std::string> keep(std::string_view bytes);

  // Starts a Run call and waits, if need be in the agent's queue, until the build is loaded. One
  // that has left the agent's cache is made again.
  std::unique_ptr<RunCall> open(v1::Open open, v1::Loaded& loaded);

  // As RunCall::read, but takes what only tells of the machine and its queue.
  bool read(RunCall& call, v1::RunResponse& response);

  // The latest that the agent has told.
  [[nodiscard]] v1::Conditions conditions() const;

  // Before any run. Any thread may call `handler`, about once a second while a run waits.
  void on_waiting(std::function<void(unsigned clients_ahead)> handler) {
    on_waiting_ = std::move(handler);
  }

  // Ends all calls, now and until resume().
  void cancel_all() {
    is_cancelled_ = true;
    connection_->cancel_all();
  }
  void resume() {
    is_cancelled_ = false;
    connection_->resume();
  }
  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }

 private:
  const v1::Description& description();
  v1::BuildResponse build_there(v1::BuildRequest request);
  v1::BuildResponse build_on_host(v1::BuildRequest request);
  // Returns why it can't, if so.
  std::optional<std::string> send_missing(const std::vector<v1::SourceFile>& files);

  std::unique_ptr<Connection> connection_;
  std::optional<Remote> remote_;
  std::function<void(unsigned)> on_waiting_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex describing_;
  std::optional<v1::Description> description_;
  std::mutex sending_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::map<std::string, v1::BuildRequest> request_of_build_;
  v1::Conditions conditions_;
};

}  // namespace sil::target
