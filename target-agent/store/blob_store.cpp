#include "target-agent/store/blob_store.h"

#include <fcntl.h>

#include <array>
#include <cstring>
#include <utility>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "target-agent/store/cache_limit.h"

namespace sil::store {
namespace {

NotFound missing(const std::string& digest) { return NotFound("the agent has no blob " + digest); }

}  // namespace

std::string BlobStore::put(std::string_view bytes) const {
  std::string digest = digest_of(bytes);
  put(digest, [rest = std::optional(bytes)]() mutable { return std::exchange(rest, {}); });
  return digest;
}

void BlobStore::put(const std::string& digest,
                    const std::function<std::optional<std::string_view>()>& next) const {
  const std::filesystem::path path = path_of(digest);
  const os::TemporaryFolder drafts(cache_ / "scratch");
  const std::filesystem::path draft = drafts.path() / digest;
  const os::Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) os::throw_errno("cannot write " + path.string());
  Hasher hasher;
  while (const auto piece = next()) {
    hasher.add(*piece);
    if (!os::write_all(file.get(), *piece)) os::throw_errno("cannot write " + path.string());
  }
  if (hasher.finish() != digest) throw std::invalid_argument("the blob does not match its digest");
  os::make_folders(path.parent_path());
  if (is_directory(symlink_status(path))) std::filesystem::remove_all(path);
  std::filesystem::rename(draft, path);
}

bool BlobStore::scan(const std::string& digest,
                     const std::function<void(std::string_view)>& take) const {
  const std::filesystem::path path = path_of(digest);
  std::error_code ignored;
  const std::filesystem::file_status status = symlink_status(path, ignored);
  if (!exists(status)) return false;
  if (is_regular_file(status)) {
    mark_used(path);
    const os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0 && errno == ENOENT) return false;
    if (file.get() < 0 && errno != EACCES && errno != EIO)
      os::throw_errno("cannot read " + path.string());
    Hasher hasher;
    std::array<char, 65536> piece;
    ssize_t got = 0;
    while ((got = TEMP_FAILURE_RETRY(::read(file.get(), piece.data(), piece.size()))) > 0) {
      const std::string_view bytes(piece.data(), got);
      hasher.add(bytes);
      take(bytes);
    }
    if (got == 0 && hasher.finish() == digest) return true;
  }
  std::filesystem::remove_all(path, ignored);
  return false;
}

std::optional<std::string> BlobStore::read(const std::string& digest) const {
  std::string bytes;
  if (scan(digest, [&](std::string_view piece) { bytes += piece; })) return bytes;
  return std::nullopt;
}

void BlobStore::read_into(const std::string& digest, std::span<std::byte> bytes) const {
  std::size_t size = 0;
  const bool is_whole = scan(digest, [&](std::string_view piece) {
    if (size + piece.size() <= bytes.size()) std::memcpy(&bytes[size], piece.data(), piece.size());
    size += piece.size();
  });
  if (!is_whole) throw missing(digest);
  if (size != bytes.size()) throw NotFound("the agent's blob " + digest + " has another size");
}

bool BlobStore::has(const std::string& digest) const {
  return scan(digest, [](std::string_view /*piece*/) {});
}

std::filesystem::path BlobStore::find(const std::string& digest) const {
  if (!mark_used(path_of(digest))) throw missing(digest);
  return path_of(digest);
}

std::filesystem::path BlobStore::find_whole(const std::string& digest) const {
  if (!has(digest)) throw missing(digest);
  return path_of(digest);
}

std::filesystem::path BlobStore::path_of(const std::string& digest) const {
  if (!is_digest(digest)) throw std::invalid_argument("a digest is 64 hexadecimal digits");
  return cache_ / "blobs" / digest;
}

}  // namespace sil::store
