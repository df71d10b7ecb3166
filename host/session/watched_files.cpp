#include "host/session/watched_files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <thread>

#include "host/suite/load.h"

namespace sil::session {
namespace {
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kInterval(10);
// Looking then takes at most a fiftieth of a core.
constexpr int kPausePerLook = 49;
// A log among the files may never come to rest.
constexpr int kMostLooksForRest = 20;

}  // namespace

WatchedFiles::Stamp WatchedFiles::stamp_of(const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {};
  // A copy may keep the time of modification, but not that of the change.
  return {fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                      status.st_ctim.tv_nsec),
          S_ISDIR(status.st_mode)};
}

WatchedFiles::Stamps WatchedFiles::current(bool of_folders_too) const {
  Stamps now = stamps_;
  for (auto& [file, stamp] : now) {
    if (of_folders_too || !(stamp.is_folder || expected_.contains(file))) stamp = stamp_of(file);
  }
  return now;
}

bool WatchedFiles::watch(const Files& files) {
  std::erase_if(stamps_, [&](const auto& entry) { return !files.contains(entry.first); });
  const bool has_new = stamps_.size() < files.size();
  for (const fs::path& file : files) {
    if (!stamps_.contains(file)) stamps_[file] = stamp_of(file);
  }
  return has_new;
}

Files WatchedFiles::changes() const {
  Files changed;
  for (const auto& [file, stamp] : stamps_) {
    if (stamp_of(file) != stamp) changed.insert(file);
  }
  return changed;
}

void WatchedFiles::take_changes() { stamps_ = current(true); }

bool WatchedFiles::await_change(bool of_folders_too, const std::function<bool()>& gives_up) const {
  Stamps seen = stamps_;
  for (auto due = Clock::now(); seen == stamps_; std::this_thread::sleep_for(kInterval)) {
    if (gives_up()) return false;
    const auto start = Clock::now();
    if (start < due) continue;
    seen = current(of_folders_too);
    due = start + (Clock::now() - start) * kPausePerLook;
  }
  for (int look = 0; look < kMostLooksForRest; ++look, std::this_thread::sleep_for(kInterval)) {
    if (const Stamps before = std::exchange(seen, current(of_folders_too)); before == seen) break;
  }
  return true;
}

Files files_under(const std::vector<std::string>& paths, bool only_suites) {
  Files files;
  for (const std::string& path : paths.empty() ? std::vector<std::string>{"."} : paths) {
    files.insert(fs::absolute(path).lexically_normal());
    std::error_code gone;
    fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied,
                                           gone);
    for (; !gone && entry != fs::recursive_directory_iterator(); entry.increment(gone)) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (std::error_code dangling; !only_suites ||
                                           suite::is_named_as_suite(entry->path()) ||
                                           entry->is_directory(dangling)) {
        files.insert(fs::absolute(entry->path()).lexically_normal());
      }
    }
  }
  return files;
}

}  // namespace sil::session
