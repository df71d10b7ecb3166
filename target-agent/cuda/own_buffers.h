#pragma once

#include <list>

#include "target-agent/cuda/device_array.h"

namespace sil::cuda {

// What an entry gets from cudaMalloc: guarded and poisoned like the arrays of its arguments. A
// buffer may outlive a run. Faults go to the `result` of the call that finds them.
class OwnBuffers {
 public:
  explicit OwnBuffers(Transfers& transfers) : transfers_(transfers) {}

  // 0 if there are too many already, or memory is short.
  Address allocate(std::size_t bytes, const v1::Run& run, bool guarded);

  // 1 for a live buffer's start, -1 for a freed one's, else 0.
  [[nodiscard]] int owns(Address start) const;

  // The device must be idle.
  void release(Address start, v1::RunResult& result);
  void release_all(v1::RunResult& result);

  void check_canaries(v1::RunResult& result);

  [[nodiscard]] std::optional<v1::Fault> check_range(Address start, std::size_t bytes,
                                                     const std::string& call) const;

  // Buffers are named by their order within a run.
  void restart_numbering() { allocations_ = 0; }

 private:
  Transfers& transfers_;
  std::list<DeviceArray> live_;
  std::list<DeviceArray> freed_;  // Oldest first.
  unsigned allocations_ = 0;
};

}  // namespace sil::cuda
