#pragma once

#include <memory>
#include <mutex>

#include "target-agent/build/toolchain.h"
#include "target-agent/supervise/worker_pool.h"

namespace sil::service {

enum class TargetChoice { automatic, gpu, cpu };

// The device that this agent runs code on. Thread-safe.
class Target {
 public:
  struct Chosen {
    v1::Device device;
    std::unique_ptr<supervise::WorkerPool> workers;
    std::unique_ptr<build::Toolchain> toolchain;
    unsigned parallel_runs = 1;
    // Held while cases run on a GPU, so that tests don't slow each other or distort timings.
    std::mutex turn;

    [[nodiscard]] bool is_gpu() const { return device.kind() == v1::Device::GPU; }
  };

  // Starts a worker at once, and does not wait for it.
  explicit Target(TargetChoice choice);

  // Waits for that worker. Throws supervise::DeviceError, and tries again at the next call.
  Chosen& get(const supervise::Cancelled& cancelled);

 private:
  TargetChoice choice_;
  std::mutex mutex_;
  std::unique_ptr<supervise::WorkerPool> candidates_;
  Chosen chosen_;
};

// `kind` is "gpu", "cpu" or "reference".
os::Command worker_command(const std::string& kind);
std::unique_ptr<supervise::WorkerPool> make_pool(const std::string& kind);

}  // namespace sil::service
