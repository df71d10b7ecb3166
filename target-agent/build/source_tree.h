#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/os/dependencies.h"
#include "proto/sil/agent.pb.h"
#include "target-agent/store/blob_store.h"

namespace sil::build {

// Where a request's files are on this machine.
class SourceTree {
 public:
  // Where the client has them.
  explicit SourceTree(const v1::BuildRequest& request) : request_(request) {}
  // Copies them from `blobs` to the same paths below `root`, with their links and folders. Throws
  // std::invalid_argument for a path that could lead out of it.
  SourceTree(const v1::BuildRequest& request, const store::BlobStore& blobs,
             std::filesystem::path root);

  [[nodiscard]] bool is_copy() const { return !root_.empty(); }

  [[nodiscard]] std::filesystem::path locate(const std::string& client_path) const;
  // A flag with the path of one of the files, as after -include, is made to name its copy.
  [[nodiscard]] std::string locate_in_flag(const std::string& flag) const;
  // A compiler's words, with the client's paths.
  [[nodiscard]] std::string for_client(const std::string& text) const;
  // Nothing for a path outside the copy.
  [[nodiscard]] std::optional<std::string> client_path_of_copy(const std::string& path) const;

  // The folders that the request's files lie in.
  [[nodiscard]] std::vector<std::filesystem::path> homes() const;
  // The request's files. One that was edited after the client read it is unsettled.
  [[nodiscard]] os::Dependencies as_requested() const;

 private:
  const v1::BuildRequest& request_;
  std::filesystem::path root_;
};

}  // namespace sil::build
