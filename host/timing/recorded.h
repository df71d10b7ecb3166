#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What a worker has measured, before anything is concluded from it.
namespace sil::timing {

// Times in seconds, in the order in which they were taken.
struct Samples {
  // A kernel's on the device, or an entry's by the wall clock.
  std::vector<float> calls;
  // How long any kernel of an entry was running, if CUPTI could tell.
  std::vector<float> kernels;
  // The GPU's clock after the warm-up and at the end.
  double first_mhz = 0;
  double last_mhz = 0;
  // Another process took the GPU away meanwhile.
  bool was_shared = false;
  double copy_bytes_per_second = 0;
};

// The values of both enums are those of the protocol's Timeline.Span.
struct Activity {
  enum class Kind { function, cuda_call, nvtx_range, kernel, copy, fill };
  enum class Direction { other, to_device, to_host };

  Kind kind = Kind::function;
  std::string name;
  // The thread, or the stream.
  std::uint32_t lane = 0;
  // In nanoseconds, from the start of the first call of the function.
  std::int64_t start = 0;
  std::int64_t end = 0;
  // Work on the GPU has the number of the CUDA call that queued it.
  std::uint32_t correlation = 0;
  std::uint64_t bytes = 0;
  Direction direction = Direction::other;
  // Where a copy lies in the host's memory, or 0 if that is unknown.
  std::uint64_t host_address = 0;
  bool is_pageable = false;
  std::uint64_t blocks = 0;
  std::uint32_t threads = 0;

  [[nodiscard]] bool is_on_gpu() const { return kind >= Kind::kernel; }
};

struct Trace {
  // By their start.
  std::vector<Activity> spans;
  // There were more, which are left out.
  bool is_cut = false;
  std::uint32_t multiprocessors = 0;
};

}  // namespace sil::timing
