#include "target-agent/build/source_tree.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

#include "common/base/digest.h"
#include "common/os/files.h"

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
  for (const std::string& folder : request.folders()) fs::create_directories(locate(folder));
  for (const v1::Link& link : request.links()) {
    const fs::path place = locate(link.path());
    fs::create_directories(place.parent_path());
    fs::create_symlink(locate(link.target()), place);
  }
  // An #include may pass through a folder that holds none of the files.
  for (const std::string& folder : request.include_folders())
    fs::create_directories(locate(folder));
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

std::optional<std::string> SourceTree::client_path_of_copy(const std::string& path) const {
  if (!is_copy() || !path.starts_with(root_.string() + '/')) return std::nullopt;
  return path.substr(root_.string().size());
}

std::vector<fs::path> SourceTree::homes() const {
  std::vector<fs::path> folders;
  for (const std::string& source : request_.sources())
    folders.push_back(locate(source).parent_path());
  for (const v1::SourceFile& file : request_.files()) {
    if (!is_copy()) folders.push_back(locate(file.path()).parent_path());
  }
  return folders;
}

os::Dependencies SourceTree::as_requested() const {
  os::Dependencies files;
  for (const v1::SourceFile& file : request_.files()) {
    const fs::path path = locate(file.path());
    files.add_contents(path);
    if (!fs::exists(path) || digest_of(os::read_file(path)) != file.digest())
      files.add(path, os::Dependencies::kUnsettled);
  }
  return files;
}

}  // namespace sil::build
