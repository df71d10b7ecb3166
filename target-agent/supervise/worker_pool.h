#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "target-agent/supervise/worker.h"

namespace sil::supervise {

// The agent can't do its job because of its device or its workers.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Workers of one program. A GPU's take a third of a second to start, so they are started ahead and
// used again. Thread-safe.
class WorkerPool {
 public:
  struct Member {
    std::unique_ptr<Worker> worker;
    std::optional<v1::Hello> hello;
    unsigned uses = 0;
  };

  // A worker serves at most `most_uses` tests.
  WorkerPool(os::Command command, unsigned most_uses)
      : command_(std::move(command)), most_uses_(most_uses) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { release_idle(); }

  // Starts workers until `count` are idle.
  void start_ahead(std::size_t count);

  // One that has said hello. Throws DeviceError.
  Member take(const Cancelled& cancelled);

  // Only for a worker that is known to be sound.
  void give_back(Member member);

  // Ends the workers that nobody is using.
  void release_idle();

 private:
  os::Command command_;
  unsigned most_uses_;
  std::mutex mutex_;
  std::deque<Member> idle_;
};

}  // namespace sil::supervise
