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
    // It serves only kernels.
    bool is_lean = false;
  };

  // A worker serves at most `most_uses` tests.
  WorkerPool(os::Command command, unsigned most_uses)
      : command_(std::move(command)), most_uses_(most_uses) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { release_idle(); }

  // Starts workers until `count` are idle.
  void start_ahead(std::size_t count);

  // For a device with room to spare, before any use. Once a worker is spent, more are likely to
  // be, so `count` are then kept starting. Workers for kernels get `lean` in their environment.
  void allow_spares(std::size_t count, std::map<std::string, std::string> lean);
  void start_spares(bool for_kernel);

  // One that has said hello. Throws DeviceError.
  Member take(const Cancelled& cancelled, bool for_kernel = false);

  // For one that is not running any code. With spares, nobody waits for its end.
  void discard(std::unique_ptr<Worker> worker);

  // Only for a worker that is known to be sound.
  void give_back(Member member);

  // Ends the workers that may still be starting, and waits for those that are ending.
  void settle();

  // Ends the workers that nobody is using.
  void release_idle();

 private:
  [[nodiscard]] Member start(bool for_kernel) const;

  os::Command command_;
  std::optional<os::Command> lean_command_;
  unsigned most_uses_;
  std::size_t most_spares_ = 0;
  std::mutex mutex_;
  std::deque<Member> idle_;
  std::vector<std::unique_ptr<Worker>> ending_;
};

}  // namespace sil::supervise
