#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "target-agent/build/dependencies.h"
#include "target-agent/build/spills.h"
#include "target-agent/store/blob_store.h"

namespace sil::build {

struct Product {
  // Of its blob.
  std::string digest;
  Spills spills;
};

// Remembers what a build made, and which other files, such as system headers, it read.
class BuildCache {
 public:
  BuildCache(std::filesystem::path folder, const store::BlobStore& blobs)
      : folder_(std::move(folder)), blobs_(blobs) {}

  // Nothing if the blob is damaged or one of those files has changed.
  [[nodiscard]] std::optional<Product> find(const std::string& key) const;

  void record(const std::string& key, const Product& product, const Stamps& files_read) const;

 private:
  std::filesystem::path folder_;
  const store::BlobStore& blobs_;
};

}  // namespace sil::build
