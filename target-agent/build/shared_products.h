#pragma once

#include <functional>
#include <mutex>

#include "target-agent/build/build_cache.h"

namespace sil::build {

// Keeps what many builds start from, as a precompiled header. Thread-safe.
class SharedProducts {
 public:
  SharedProducts(const std::filesystem::path& folder, const store::BlobStore& blobs,
                 std::uint64_t cache_bytes)
      : folder_(folder), blobs_(blobs), cache_(folder, blobs), cache_bytes_(cache_bytes) {}

  // As Job::share. `make` returns what it read.
  bool provide(const std::string& key, const std::filesystem::path& file,
               const std::function<os::Dependencies()>& make);

 private:
  std::filesystem::path folder_;
  const store::BlobStore& blobs_;
  BuildCache cache_;
  std::uint64_t cache_bytes_;
  std::mutex making_;
};

}  // namespace sil::build
