#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sil::store {

struct NotFound : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Files named by the SHA-256 of their contents. They appear whole and never change, so several
// processes may share the folder. A malformed digest is std::invalid_argument.
class BlobStore {
 public:
  explicit BlobStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Returns the digest.
  std::string put(std::string_view bytes) const;

  [[nodiscard]] bool has(const std::string& digest) const;

  // Throws NotFound.
  [[nodiscard]] std::filesystem::path find(const std::string& digest) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& digest) const;

  std::filesystem::path folder_;
};

}  // namespace sil::store
