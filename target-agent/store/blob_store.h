#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sil::store {

struct NotFound : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Files named by the SHA-256 of their contents. They appear whole and never change, so several
// processes may share the folder. A malformed digest is std::invalid_argument. Asking for a blob
// counts as using it, which keeps it in the cache. One that is damaged, as by a power cut, is
// removed by whatever reads it, and then counts as missing.
class BlobStore {
 public:
  // It takes the folders blobs/ and scratch/ of `cache`.
  explicit BlobStore(std::filesystem::path cache) : cache_(std::move(cache)) {}

  // Returns the digest.
  std::string put(std::string_view bytes) const;

  // Takes pieces from `next` until there are none, and never holds more than one. Bytes that don't
  // match `digest` are std::invalid_argument.
  void put(const std::string& digest,
           const std::function<std::optional<std::string_view>()>& next) const;

  // It reads the blob.
  [[nodiscard]] bool has(const std::string& digest) const;

  // Nothing if it is missing.
  [[nodiscard]] std::optional<std::string> read(const std::string& digest) const;

  // Throws NotFound, also for one that is damaged or has another size.
  void read_into(const std::string& digest, std::span<std::byte> bytes) const;

  // For a blob that has just been put or read, since it does not read it again. Throws NotFound.
  [[nodiscard]] std::filesystem::path find(const std::string& digest) const;

  // As find(), but it reads the blob.
  [[nodiscard]] std::filesystem::path find_whole(const std::string& digest) const;

 private:
  // Gives `take` the blob piece by piece, and returns whether it was whole.
  bool scan(const std::string& digest, const std::function<void(std::string_view)>& take) const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& digest) const;

  std::filesystem::path cache_;
};

}  // namespace sil::store
