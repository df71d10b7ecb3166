#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

#include "target-agent/cuda/driver.h"

namespace sil::cuda {

// Work on `units` units of 1 or 4 bytes at `target`. The value for each is the one at `source`, or
// `pattern` if that is 0. It is stored, or, if `flag` is not 0, compared: a difference sets the
// 32-bit word at `flag` to 1.
struct MemoryStep {
  Address target = 0;
  Address source = 0;
  Address flag = 0;
  std::uint64_t units = 0;
  std::uint32_t pattern = 0;
  std::uint32_t unit_bytes = 1;
};

// Our own kernels. They are PTX, so that they need no compiler and suit every GPU.
class ServiceKernels {
 public:
  ServiceKernels();

  // The steps run side by side, in one launch for every 32.
  void run(std::span<const MemoryStep> steps, Stream stream) const;

  // Leaves `poison` in the shared memory of every multiprocessor, for the next kernel to find.
  void poison_shared_memory(std::uint8_t poison, Stream stream) const;

  void delay(std::chrono::nanoseconds duration, Stream stream) const;

  // Keeps the stream waiting until the 32-bit word at `word` is `ticket`, but at most `limit`.
  void hold(Address word, std::uint32_t ticket, std::chrono::nanoseconds limit,
            Stream stream) const;

  // These do nothing. They show in CUPTI's records where a call began and ended.
  static constexpr std::string_view kBeginMark = "silpil_begin";
  static constexpr std::string_view kEndMark = "silpil_end";
  void mark_begin(Stream stream) const;
  void mark_end(Stream stream) const;

  struct Watched {
    std::uint64_t cycles;
    std::uint64_t nanoseconds;
    // For which it did not run.
    std::uint64_t longest_gap;
  };
  // Reads the clocks again and again for `duration`, and stores a Watched at `result`.
  void watch(std::chrono::nanoseconds duration, Address result, Stream stream) const;

 private:
  Kernel steps_ = nullptr;
  Kernel fill_shared_ = nullptr;
  Kernel wait_ = nullptr;
  Kernel hold_ = nullptr;
  Kernel begin_ = nullptr;
  Kernel end_ = nullptr;
  Kernel watch_ = nullptr;
  unsigned multiprocessors_;
  unsigned shared_bytes_;
};

}  // namespace sil::cuda
