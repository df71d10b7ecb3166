#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "common/os/files.h"
#include "target-agent/supervise/worker_pool.h"

namespace sil::service {

// How this agent starts workers. `kind` is "gpu", "cpu" or "reference". Thread-safe.
class Workers {
 public:
  // A private agent's workers run in its client's folder, and another's in a temporary one.
  explicit Workers(bool is_private);

  [[nodiscard]] os::Command command(const std::string& kind) const;
  [[nodiscard]] std::unique_ptr<supervise::WorkerPool> make_pool(const std::string& kind) const;

  // Call it before workers are started. It mends what deleting the cache did.
  void keep_folder();

  // Removes what the users' code has written there.
  void empty_folder() const;

 private:
  std::mutex mutex_;
  std::optional<os::TemporaryFolder> folder_;
};

}  // namespace sil::service
