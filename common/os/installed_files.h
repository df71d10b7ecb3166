#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace sil::os {

// Tells the files of the system, of compilers, interpreters and their packages, and of silpil from
// the user's own. What it does not recognise is the user's.
class InstalledFiles {
 public:
  // `homes` are folders of the user's work. A folder that holds one of them is not installed,
  // whatever it looks like.
  explicit InstalledFiles(std::vector<std::filesystem::path> homes) : homes_(std::move(homes)) {}

  // The path is absolute, and need not exist.
  bool has(const std::filesystem::path& path);

 private:
  bool has_folder(const std::filesystem::path& folder);

  std::vector<std::filesystem::path> homes_;
  std::map<std::string, bool> known_;
};

// By their spelling. A folder is within itself.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace sil::os
