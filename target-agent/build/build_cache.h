#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/os/memo.h"
#include "proto/sil/agent.pb.h"
#include "target-agent/store/blob_store.h"

namespace sil::build {

// What BuildResponse.build names.
struct BuildName {
  v1::BuildRequest::Kind kind;
  // Of its blob.
  std::string digest;

  [[nodiscard]] std::string text() const;
  // Throws std::invalid_argument.
  static BuildName parse(const std::string& text);
};

// Remembers the answer to a build, for as long as the files that it read stay as they are.
class BuildCache {
 public:
  BuildCache(std::filesystem::path folder, const store::BlobStore& blobs)
      : memo_(std::move(folder)), blobs_(blobs) {}

  // Nothing if its blob is damaged or one of those files has changed.
  [[nodiscard]] std::optional<v1::BuildResponse> find(const std::string& key) const;

  void keep(const std::string& key, const v1::BuildResponse& built, os::Dependencies read) const;

 private:
  os::Memo memo_;
  const store::BlobStore& blobs_;
};

}  // namespace sil::build
