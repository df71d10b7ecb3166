#pragma once

#include <memory>
#include <string>

#include "proto/sil/agent.pb.h"

namespace sil::target {

// One Run call. One thread may read while another writes.
class RunCall {
 public:
  virtual ~RunCall() = default;
  // These return false once the call has ended.
  virtual bool write(const v1::RunRequest& request) = 0;
  virtual bool read(v1::RunResponse& response) = 0;
  virtual void end_writes() = 0;
  virtual void cancel() = 0;
  // After read() has returned false. Throws TargetLost, or std::bad_alloc for a batch too large.
  virtual void finish() = 0;
};

// A connection to an agent. Thread-safe. Its calls throw TargetLost.
class AgentClient {
 public:
  // Starts an agent of our own, which ends with this object or this process. `target` is "auto",
  // "gpu" or "cpu". With `lend_input`, a debugger may read our standard input.
  static std::unique_ptr<AgentClient> start_private(const std::string& target,
                                                    bool lend_input = false);

  // "HOST:PORT" or "unix:PATH".
  static std::unique_ptr<AgentClient> connect(const std::string& address);

  ~AgentClient();

  // It shares our files and memory.
  [[nodiscard]] bool is_private() const;

  // Also checks that it speaks our protocol.
  v1::Description describe(unsigned expected_runs);

  // Sends the request's files first, if the agent lacks them.
  v1::BuildResponse build(const v1::BuildRequest& request);

  std::unique_ptr<RunCall> run();

  // Ends all calls, now and from now on.
  void cancel_all();

 private:
  class Connection;
  explicit AgentClient(std::unique_ptr<Connection> connection);
  std::unique_ptr<Connection> connection_;
};

}  // namespace sil::target
