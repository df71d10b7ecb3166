#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "target-agent/store/blob_store.h"

namespace sil::build {

// Remembers which blob a build made, and which other files, such as system headers, it read.
class BuildCache {
 public:
  BuildCache(std::filesystem::path folder, const store::BlobStore& blobs)
      : folder_(std::move(folder)), blobs_(blobs) {}

  // The blob's digest, unless it is damaged or one of those files has changed.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;

  void record(const std::string& key, const std::string& digest,
              const std::set<std::string>& files_read) const;

 private:
  std::filesystem::path folder_;
  const store::BlobStore& blobs_;
};

}  // namespace sil::build
