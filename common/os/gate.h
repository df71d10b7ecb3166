#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace sil::os {

// A number in shared memory that one process raises and one other waits for. A short wait spins,
// since waking a sleeper takes longer than a small step does.
class alignas(64) SharedCounter {
 public:
  void raise_to(std::uint32_t value);
  // Returns its value, once that is above `value` or `patience` has passed.
  std::uint32_t await_above(std::uint32_t value, std::chrono::milliseconds patience);

 private:
  std::atomic<std::uint32_t> value_ = 0;
  std::atomic<std::uint32_t> has_sleeper_ = 0;
};

// How a client paces a worker's steps. The client constructs it, in their shared memory.
struct Gate {
  // As `allowed`: no more steps will come.
  static constexpr std::uint32_t kClosed = UINT32_MAX;

  // How many steps have their inputs.
  SharedCounter allowed;
  // How many have their outputs.
  SharedCounter done;
};

}  // namespace sil::os
