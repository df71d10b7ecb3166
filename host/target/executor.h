#pragma once

#include <future>

#include "host/target/job.h"

namespace sil::target {

class AgentClient;
class Stream;

// Runs one function of one build, in a new worker whenever the last was lost. Everything here
// throws TargetLost, and TestStopped if the build can't be loaded.
class Executor {
 public:
  Executor(AgentClient& agent, Open open, const os::SharedArena& arena);
  ~Executor();

  // It holds what the worker has told of the build, for this folder to read.
  [[nodiscard]] const Stream& stream() const { return *stream_; }

  // A job comes back without results if an earlier one lost the worker; give it to run().
  std::future<std::vector<Job>> submit(std::vector<Job> jobs);

  // Waits, and has at least one result.
  Job run(Job job);

  // What follows meets a fresh copy of the build, whose statics start anew.
  void restart() { open(); }

 private:
  friend class PacedRun;

  void open();

  AgentClient& agent_;
  Open open_;
  const os::SharedArena& arena_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace sil::target
