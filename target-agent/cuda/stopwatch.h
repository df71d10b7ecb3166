#pragma once

#include <atomic>

#include "target-agent/cuda/service_kernels.h"

namespace sil::cuda {

// Times work on a stream by events. A kernel holds the stream until both are queued, so that the
// time that the host takes to launch does not count. Its handles live as long as the process.
class Stopwatch {
 public:
  Stopwatch(const ServiceKernels& kernels, Stream stream) : kernels_(kernels), stream_(stream) {
    void* word = nullptr;
    check(driver().cuMemHostAlloc(&word, sizeof *released_, kMapToDevice), "pin memory");
    check(driver().cuMemHostGetDevicePointer(&released_on_device_, word, 0), "map pinned memory");
    released_ = new (word) std::atomic<std::uint32_t>(0);
    check(driver().cuEventCreate(&start_, 0), "make an event");
    check(driver().cuEventCreate(&stop_, 0), "make an event");
  }

  void start() {
    kernels_.hold(released_on_device_, *released_ + 1, stream_);
    check(driver().cuEventRecord(start_, stream_), "time a kernel");
  }

  void stop() {
    const Status status = driver().cuEventRecord(stop_, stream_);
    ++*released_;
    check(status, "time a kernel");
  }

  // Once the stream has finished.
  [[nodiscard]] double seconds() const {
    float milliseconds = 0;
    check(driver().cuEventElapsedTime(&milliseconds, start_, stop_), "time a kernel");
    return milliseconds / 1e3;
  }

 private:
  const ServiceKernels& kernels_;
  Stream stream_;
  std::atomic<std::uint32_t>* released_ = nullptr;
  Address released_on_device_ = 0;
  Event start_ = nullptr;
  Event stop_ = nullptr;
};

}  // namespace sil::cuda
