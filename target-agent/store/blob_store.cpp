#include "target-agent/store/blob_store.h"

#include <fcntl.h>

#include <utility>

#include "proto/data/digest.h"
#include "target-agent/os/files.h"
#include "target-agent/store/cache_limit.h"

namespace sil::store {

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
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::rename(draft, path);
}

std::optional<std::string> BlobStore::read(const std::string& digest) const {
  if (!has(digest)) return std::nullopt;
  try {
    if (std::string bytes = os::read_file(path_of(digest)); digest_of(bytes) == digest)
      return bytes;
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
  }
  std::filesystem::remove(path_of(digest));
  return std::nullopt;
}

void BlobStore::read_into(const std::string& digest, std::span<std::byte> bytes) const {
  const std::filesystem::path path = find(digest);
  const os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (os::read_exactly(file.get(), bytes.data(), bytes.size()) &&
      digest_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}) == digest) {
    return;
  }
  static_cast<void>(read(digest));
  throw NotFound("the agent's blob " + digest + " is damaged, or has another size");
}

bool BlobStore::has(const std::string& digest) const { return mark_used(path_of(digest)); }

std::filesystem::path BlobStore::find(const std::string& digest) const {
  if (!has(digest)) throw NotFound("the agent has no blob " + digest);
  return path_of(digest);
}

std::filesystem::path BlobStore::path_of(const std::string& digest) const {
  if (!is_digest(digest)) throw std::invalid_argument("a digest is 64 hexadecimal digits");
  return cache_ / "blobs" / digest;
}

}  // namespace sil::store
