#include "common/os/system.h"

#include <grp.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace sil::os {
namespace fs = std::filesystem;
namespace {

using NameBuffer = std::array<char, 16384>;

std::string raw_line_of(const fs::path& file) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  return line;
}

}  // namespace

fs::path system_path(const fs::path& path) {
  const char* root = std::getenv("SIL_SYSTEM_ROOT");
  return root != nullptr && *root != '\0' ? root / path.relative_path() : path;
}

std::string first_line_of(const fs::path& file) {
  const std::string line = raw_line_of(file);
  return line.substr(0, line.find('\0'));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool is_tegra() {
  std::error_code ignored;
  return fs::exists(system_path("/etc/nv_tegra_release"), ignored) ||
         raw_line_of(system_path("/proc/device-tree/compatible")).find("nvidia,tegra") !=
             std::string::npos;
}

std::string machine_name() {
  utsname names{};
  ::uname(&names);
  return names.machine;
}

std::string user_name() {
  passwd user{};
  passwd* found = nullptr;
  NameBuffer buffer;
  ::getpwuid_r(::geteuid(), &user, buffer.data(), buffer.size(), &found);
  return found != nullptr ? user.pw_name : std::to_string(::geteuid());
}

std::vector<std::string> group_names() {
  std::vector<gid_t> ids(std::max(0, ::getgroups(0, nullptr)));
  ids.resize(std::max(0, ::getgroups(static_cast<int>(ids.size()), ids.data())));
  if (std::count(ids.begin(), ids.end(), ::getegid()) == 0) ids.insert(ids.begin(), ::getegid());
  std::vector<std::string> names;
  for (const gid_t id : ids) {
    group entry{};
    group* found = nullptr;
    NameBuffer buffer;
    ::getgrgid_r(id, &entry, buffer.data(), buffer.size(), &found);
    names.push_back(found != nullptr ? entry.gr_name : std::to_string(id));
  }
  return names;
}

std::string compiler_name() {
  const char* chosen = std::getenv("SIL_CXX");
  return chosen != nullptr ? chosen : "g++";
}

std::string python_name() {
  const char* chosen = std::getenv("SIL_PYTHON");
  return chosen != nullptr && *chosen != '\0' ? chosen : "python3";
}

std::string octave_name() {
  const char* chosen = std::getenv("SIL_OCTAVE");
  return chosen != nullptr && *chosen != '\0' ? chosen : "octave-cli";
}

}  // namespace sil::os
