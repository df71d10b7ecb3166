#include "target-agent/service/workers.h"

#include <cstdlib>

#include "common/os/system.h"

namespace sil::service {
namespace {

// Shared objects are never unloaded, so a worker grows with each test.
constexpr unsigned kTestsPerGpuWorker = 64;

}  // namespace

Workers::Workers(bool is_private) {
  if (!is_private) folder_.emplace(os::scratch_folder());
}

void Workers::keep_folder() {
  const std::scoped_lock lock(mutex_);
  if (folder_) folder_->restore();
}

void Workers::empty_folder() const {
  if (!folder_) return;
  std::error_code ignored;
  for (const auto& entry : os::entries_of(folder_->path()))
    std::filesystem::remove_all(entry, ignored);
}

os::Command Workers::command(const std::string& kind) const {
  os::Command command;
  // An emulator, where the system does not start foreign programs by itself.
  if (const char* launcher = std::getenv("SIL_LAUNCHER"); launcher != nullptr && *launcher != '\0')
    command.arguments.emplace_back(launcher);
  command.arguments.push_back((os::installation_root() / "libexec/silpil/sil-worker-").string() +
                              kind);
  if (kind == "gpu" && std::getenv("CUDA_CACHE_PATH") == nullptr) {
    command.environment["CUDA_CACHE_PATH"] = (os::cache_folder() / "driver").string();
  }
  if (folder_) command.folder = folder_->path();
  return command;
}

std::unique_ptr<supervise::WorkerPool> Workers::make_pool(const std::string& kind) const {
  return std::make_unique<supervise::WorkerPool>(command(kind),
                                                 kind == "gpu" ? kTestsPerGpuWorker : 1);
}

}  // namespace sil::service
