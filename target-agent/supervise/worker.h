#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "common/os/process.h"
#include "proto/sil/worker.pb.h"

namespace sil::supervise {

using Cancelled = std::function<bool()>;

// A worker process, as the agent sees it. One thread uses it at a time. The destructor kills it.
class Worker {
 public:
  struct TimedOut {};
  struct Abandoned {};
  // After anything but a reply, the process is gone.
  using Outcome = std::variant<v1::WorkerReply, os::ExitStatus, TimedOut, Abandoned>;

  // With `input`, it reads that and writes to our own stdout and stderr, as a debugger must.
  explicit Worker(const os::Command& command, std::optional<int> input = std::nullopt);
  ~Worker();

  // A dead worker is noticed by the next receive().
  void send(const v1::WorkerRequest& request);

  // `cancelled` is asked 20 times a second.
  Outcome receive(std::chrono::milliseconds limit, const Cancelled& cancelled);

  // Naps unless a reply is at hand. Waking us for each would cost a worker more than a small run.
  void let_replies_gather();

  // Once it is gone: the start of what it wrote to stdout and stderr since its last reply.
  std::string take_printed(bool takes_all = false);

  [[nodiscard]] bool has_ended();

  // Starts its end without waiting, so that several can wind down at once.
  void signal_end();

 private:
  class Supervisor;
  std::unique_ptr<Supervisor> supervisor_;
};

}  // namespace sil::supervise
