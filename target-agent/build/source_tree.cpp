#include "target-agent/build/source_tree.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

#include "proto/data/digest.h"
#include "target-agent/os/files.h"

namespace sil::build {
namespace fs = std::filesystem;

SourceTree::SourceTree(const v1::BuildRequest& request, const store::BlobStore& blobs,
                       fs::path root)
    : request_(request), root_(std::move(root)) {
  for (const v1::SourceFile& file : request.files()) {
    const fs::path copy = locate(file.path());
    const std::optional<std::string> bytes = blobs.read(file.digest());
    if (!bytes) throw store::NotFound("the agent has no blob " + file.digest());
    os::write_file(copy, *bytes);
  }
  // An #include may pass through a folder that holds none of the files.
  for (const std::string& folder : request.include_folders()) {
    fs::create_directories(locate(folder));
  }
}

fs::path SourceTree::locate(const std::string& client_path) const {
  const fs::path path = client_path;
  if (!path.is_absolute() || path != path.lexically_normal() ||
      client_path.find('\0') != std::string::npos) {
    throw std::invalid_argument("not an absolute, normalised path: " + client_path);
  }
  return root_.empty() ? path : root_ / path.relative_path();
}

std::string SourceTree::locate_in_flag(const std::string& flag) const {
  for (const v1::SourceFile& file : request_.files()) {
    if (!flag.ends_with(file.path())) continue;
    return flag.substr(0, flag.size() - file.path().size()) + locate(file.path()).string();
  }
  return flag;
}

std::string SourceTree::for_client(const std::string& text) const {
  return boost::algorithm::erase_all_copy(text, root_.string());
}

bool SourceTree::holds(const fs::path& file) const {
  const fs::path normal = file.lexically_normal();
  return std::any_of(request_.files().begin(), request_.files().end(),
                     [&](const v1::SourceFile& ours) { return locate(ours.path()) == normal; });
}

bool SourceTree::matches_digests() const {
  return std::all_of(request_.files().begin(), request_.files().end(), [&](const auto& file) {
    const fs::path path = locate(file.path());
    return fs::exists(path) && digest_of(os::read_file(path)) == file.digest();
  });
}

}  // namespace sil::build
