#include "target-agent/service/target.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "target-agent/os/files.h"

namespace sil::service {
namespace {

// Shared objects are never unloaded, so a worker grows with each test.
constexpr unsigned kTestsPerGpuWorker = 64;

// Each context takes about half a GiB, which a Jetson can't spare.
unsigned gpu_workers_for(const v1::Device& device) {
  return std::clamp<unsigned>(device.memory_bytes() >> 33, 1, 4);
}

}  // namespace

os::Command worker_command(const std::string& kind) {
  os::Command command{{(os::installation_root() / "libexec/silpil/sil-worker-").string() + kind}};
  if (kind == "gpu" && std::getenv("CUDA_CACHE_PATH") == nullptr) {
    command.environment["CUDA_CACHE_PATH"] = (os::cache_folder() / "driver").string();
  }
  return command;
}

std::unique_ptr<supervise::WorkerPool> make_pool(const std::string& kind) {
  return std::make_unique<supervise::WorkerPool>(worker_command(kind),
                                                 kind == "gpu" ? kTestsPerGpuWorker : 1);
}

Target::Target(TargetChoice choice)
    : choice_(choice), candidates_(make_pool(choice == TargetChoice::cpu ? "cpu" : "gpu")) {
  candidates_->start_ahead(1);
}

Target::Chosen& Target::get(const supervise::Cancelled& cancelled) {
  const std::scoped_lock lock(mutex_);
  if (chosen_.workers) return chosen_;
  supervise::WorkerPool::Member first = candidates_->take(cancelled);
  if (first.hello->no_gpu() && choice_ == TargetChoice::automatic) {
    candidates_ = make_pool("cpu");
    first = candidates_->take(cancelled);
  }
  if (!first.hello->has_device()) throw supervise::DeviceError(first.hello->problem());
  chosen_.device = first.hello->device();
  chosen_.workers = std::move(candidates_);
  chosen_.workers->give_back(std::move(first));
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  if (chosen_.is_gpu()) {
    chosen_.toolchain = build::make_gpu_toolchain(chosen_.device.architecture());
    chosen_.parallel_runs = std::min(cores, gpu_workers_for(chosen_.device));
  } else {
    chosen_.toolchain = build::make_cpu_toolchain();
    chosen_.parallel_runs = cores;
  }
  return chosen_;
}

}  // namespace sil::service
