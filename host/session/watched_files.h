#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>

namespace sil::session {

using Files = std::set<std::filesystem::path>;

// Notices that files or folders have changed. It polls, which also works on network and container
// mounts, and however an editor saves.
class WatchedFiles {
 public:
  // In place of those before. Returns whether any is new, and so may have changed unseen.
  bool watch(const Files& files);

  // The tests change these themselves, so from now on they count as folders do.
  void expect_changes_in(const Files& files) { expected_.insert(files.begin(), files.end()); }

  // Those that have changed since they were last taken.
  [[nodiscard]] Files changes() const;
  void take_changes();

  // Returns true once one has changed and all have come to rest, and false once `gives_up` says so.
  // It is asked about a hundred times a second.
  bool await_change(bool of_folders_too, const std::function<bool()>& gives_up) const;

 private:
  struct Stamp {
    std::string text;
    bool is_folder = false;
    bool operator==(const Stamp&) const = default;
  };
  using Stamps = std::map<std::filesystem::path, Stamp>;

  static Stamp stamp_of(const std::filesystem::path& file);
  [[nodiscard]] Stamps current(bool of_folders_too) const;

  Stamps stamps_;
  Files expected_;
};

// The folders that are searched for suites, and the suites in them or else all their files.
Files files_under(const std::vector<std::string>& paths, bool only_suites);

}  // namespace sil::session
