#include "common/os/installed_files.h"

#include <algorithm>
#include <set>

#include "common/os/files.h"
#include "common/os/system.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;

// As /usr is, or a conda environment, the CUDA Toolkit, or a compiler or interpreter under /opt.
bool is_prefix(const fs::path& folder) {
  if (folder == "/usr" || folder == "/usr/local") return true;
  std::error_code unknown;
  for (const char* mark : {"conda-meta", "nvvm", "lib/gcc", "share/octave"}) {
    if (fs::is_directory(folder / mark, unknown)) return true;
  }
  const std::vector<fs::path> libraries = entries_of(folder / "lib");
  return std::any_of(libraries.begin(), libraries.end(), [&](const fs::path& library) {
    return library.filename().string().starts_with("python") &&
           fs::exists(library / "os.py", unknown);
  });
}

// In a build tree, our data folders are links into our source, which Octave and Python follow.
std::set<fs::path> our_folders() {
  const fs::path root = installation_root();
  std::set<fs::path> folders = {root / "share/silpil", root / "libexec/silpil",
                                cache_folder().lexically_normal()};
  for (const fs::path& link : entries_of(root / "share/silpil"))
    folders.insert(fs::weakly_canonical(link));
  return folders;
}

bool looks_installed(const fs::path& folder) {
  static const std::set<std::string> kAnywhere = {"site-packages", "dist-packages", "__pycache__"};
  static const std::set<std::string> kInRoot = {"bin", "etc", "lib", "lib64", "sbin"};
  static const std::set<std::string> kInPrefix = {
      "bin", "etc", "extras", "include", "lib", "libexec", "lib64", "nvvm", "share", "targets"};
  static const std::set<fs::path> kOurs = our_folders();
  const std::string name = folder.filename();
  const fs::path parent = folder.parent_path();
  if (kAnywhere.contains(name) || kOurs.contains(folder)) return true;
  if (parent == "/") return kInRoot.contains(name);
  return (kInPrefix.contains(name) || name.find("-linux-") != std::string::npos) &&
         is_prefix(parent);
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

bool InstalledFiles::has(const fs::path& path) { return has_folder(path.lexically_normal()); }

bool InstalledFiles::has_folder(const fs::path& folder) {
  if (!folder.has_relative_path()) return false;
  if (const auto known = known_.find(folder); known != known_.end()) return known->second;
  const auto is_inside = [&](const fs::path& home) { return is_within(home, folder); };
  const bool is_installed =
      has_folder(folder.parent_path()) ||
      (looks_installed(folder) && std::none_of(homes_.begin(), homes_.end(), is_inside));
  return known_[folder] = is_installed;
}

}  // namespace sil::os
