#pragma once

#include <span>
#include <vector>

#include "target-agent/emulator/device.h"
#include "target-agent/worker/backend.h"

namespace sil::emulator {

// The stream that an entry is given, used as a framework would: it is non-blocking, the arrays are
// made on it, and the outputs are taken on it. Work that the entry sends elsewhere must wait for it
// and be waited for.
class GivenStream {
 public:
  // Where each operand lies, if it is an array.
  using Placed = std::span<const std::span<std::byte>>;

  // It is made anew if the user's code has destroyed it.
  cudaStream_t handle();

  // In a REVERSED run, the device's arrays get their contents only once the stream runs.
  void start_call(const worker::Call& call, Placed placed);
  // Runs the stream, and nothing that it does not wait for.
  void finish(const worker::Call& call, Placed placed);
  // Once all other work has run too.
  void report_late_writes(const worker::Call& call, Placed placed);

 private:
  Device& state_ = device();
  cudaStream_t handle_ = nullptr;
  // By operand: the outputs as the stream left them. Empty if no other work was left then.
  std::vector<std::vector<std::byte>> taken_;
};

}  // namespace sil::emulator
