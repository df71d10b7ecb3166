#include "target-agent/store/blob_store.h"

#include "proto/data/digest.h"
#include "target-agent/os/files.h"

namespace sil::store {

std::string BlobStore::put(std::string_view bytes) const {
  std::string digest = digest_of(bytes);
  os::write_file(path_of(digest), bytes);
  return digest;
}

bool BlobStore::has(const std::string& digest) const {
  return std::filesystem::exists(path_of(digest));
}

std::filesystem::path BlobStore::find(const std::string& digest) const {
  if (!has(digest)) throw NotFound("the agent has no blob " + digest);
  return path_of(digest);
}

std::filesystem::path BlobStore::path_of(const std::string& digest) const {
  if (!is_digest(digest)) throw std::invalid_argument("a digest is 64 hexadecimal digits");
  return folder_ / digest;
}

}  // namespace sil::store
