#include "common/os/dependencies.h"

#include <sys/stat.h>

#include <algorithm>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "common/os/folder_names.h"
#include "common/os/our_reports.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;

// Every run checks these files, and a model's weights would take it seconds to read.
constexpr std::uintmax_t kLargestDigested = std::uintmax_t{64} << 20;

bool is_there(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

std::string contents_state(const fs::path& file) try {
  return fs::file_size(file) > kLargestDigested ? stamp_of(file) : digest_of(read_file(file));
} catch (const std::system_error&) {
  return std::string(is_there(file) ? Dependencies::kUnsettled : Dependencies::kAbsent);
}

std::string names_state(const fs::path& pattern) {
  Hasher names;
  for (const fs::path& name : names_matching(pattern)) names.add_field(name.string());
  return std::string(Dependencies::kNames) + names.finish();
}

std::string seen_state(const fs::path& path) {
  std::error_code unknown;
  const bool is_passing = fs::is_directory(path, unknown) || is_report(path);
  const std::string stamp = stamp_of(path);
  return stamp.empty() ? stamp : std::string(Dependencies::kSeen) + (is_passing ? "" : stamp);
}

bool holds(const std::string& path, std::string_view state) {
  if (state.starts_with(Dependencies::kRewritten))
    state.remove_prefix(Dependencies::kRewritten.size());
  if (state == Dependencies::kUnsettled) return false;
  if (state == Dependencies::kAbsent) return !is_there(path);
  if (std::error_code gone; state.starts_with(Dependencies::kLink))
    return fs::read_symlink(fs::path(path).parent_path(), gone) ==
           state.substr(Dependencies::kLink.size());
  if (state.starts_with(Dependencies::kTime))
    return state.substr(Dependencies::kTime.size()) == stamp_of(fs::path(path).parent_path());
  if (state.starts_with(Dependencies::kSeen)) return state == seen_state(path);
  if (state.starts_with(Dependencies::kStamp)) return state == stamp_of(path);
  return state ==
         (state.starts_with(Dependencies::kNames) ? names_state(path) : contents_state(path));
}

}  // namespace

std::string stamp_of(const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {};
  return std::string(Dependencies::kStamp) + std::to_string(status.st_size) + "@" +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

void Dependencies::add_contents(const fs::path& file) { add(file, contents_state(file)); }

void Dependencies::add_stamp(const fs::path& file) { add(file, stamp_of(file)); }

void Dependencies::add_seen(const fs::path& path) { add(path, seen_state(path)); }

void Dependencies::add_time(const fs::path& path) {
  add(path / "..", std::string(kTime) + stamp_of(path));
}

void Dependencies::add_rewritten(const fs::path& file) {
  states_[file] = std::string(kRewritten) + contents_state(file);
}

void Dependencies::add_names(const fs::path& folder, const std::string& extension) {
  const fs::path pattern = folder / ("*" + extension);
  add(pattern, names_state(pattern));
}

void Dependencies::add_absent(const fs::path& path) {
  fs::path first = path;
  while (first.has_relative_path() && !is_there(first.parent_path())) first = first.parent_path();
  add(first, kAbsent);
}

void Dependencies::add(const std::string& path, std::string_view state) {
  const auto [known, is_new] = states_.try_emplace(path, state);
  if (is_new || known->second == state) return;
  // One program may open a file that another only asks about.
  const auto is_of_contents = [](std::string_view each) {
    return each != kAbsent && !each.starts_with(kSeen);
  };
  if (state.starts_with(kSeen) && is_of_contents(known->second)) return;
  if (known->second.starts_with(kSeen) && is_of_contents(state)) {
    known->second = state;
    return;
  }
  const bool is_rewritten = state.starts_with(kRewritten) || known->second.starts_with(kRewritten);
  known->second =
      is_rewritten ? std::string(kRewritten) + contents_state(path) : std::string(kUnsettled);
}

void Dependencies::add(const Dependencies& others) {
  for (const auto& [path, state] : others.states_) add(path, state);
}

std::vector<fs::path> Dependencies::files() const {
  std::vector<fs::path> found;
  for (const auto& [path, state] : states_) {
    if (state != kAbsent && !is_of_parent(state) && !state.starts_with(kSeen))
      found.emplace_back(path);
  }
  return found;
}

std::vector<fs::path> Dependencies::rewritten() const {
  std::vector<fs::path> found;
  for (const auto& [path, state] : states_) {
    if (state.starts_with(kRewritten)) found.emplace_back(path);
  }
  return found;
}

bool Dependencies::is_current() const {
  return std::all_of(states_.begin(), states_.end(),
                     [](const auto& entry) { return holds(entry.first, entry.second); });
}

}  // namespace sil::os
