#pragma once

#include <filesystem>
#include <string>

#include "proto/sil/agent.pb.h"
#include "target-agent/store/blob_store.h"

namespace sil::build {

// Where a request's files are on this machine.
class SourceTree {
 public:
  // Where the client has them.
  explicit SourceTree(const v1::BuildRequest& request) : request_(request) {}

  // Copies them from `blobs` to the same paths below `root`. Throws std::invalid_argument for a
  // path that could lead out of it.
  SourceTree(const v1::BuildRequest& request, const store::BlobStore& blobs,
             std::filesystem::path root);

  [[nodiscard]] std::filesystem::path locate(const std::string& client_path) const;

  // A flag with the path of one of the files, as after -include, is made to name its copy.
  [[nodiscard]] std::string locate_in_flag(const std::string& flag) const;

  // A compiler's words, with the client's paths.
  [[nodiscard]] std::string for_client(const std::string& text) const;

  // Whether the request names this file, so that its digest stands for it.
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;

  // False if a file was edited after the client read it.
  [[nodiscard]] bool matches_digests() const;

 private:
  const v1::BuildRequest& request_;
  std::filesystem::path root_;
};

}  // namespace sil::build
