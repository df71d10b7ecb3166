#pragma once

#include <set>
#include <span>

#include "common/os/dependencies.h"
#include "common/os/file_log.h"
#include "common/os/installed_files.h"

namespace sil::os {

// Turns what programs did with files into what their result depends on. A file that they made
// before they read it does not count. One that they read and also wrote counts as they left it. Any
// other that has changed since they opened it is unsettled.
class Observation {
 public:
  enum class Programs {
    // They open all that they use, and what they write is never their input.
    build_tools,
    // The user's code, compiled or in an interpreter.
    compiled,
    python,
    octave,
  };

  // `homes` are as for InstalledFiles.
  Observation(std::vector<std::filesystem::path> homes, Programs programs);

  void add(std::span<const FileLog::Entry> entries);

  // Forgets all but the libraries, which a process never loads a second time.
  void start_again();

  [[nodiscard]] const Dependencies& users() const { return users_; }
  // Only those that were there, by their stamps.
  [[nodiscard]] const Dependencies& installed() const { return installed_; }

 private:
  void add_one(const FileLog::Entry& entry);
  void add_opened(const FileLog::Entry& entry);
  void add_found(const FileLog::Entry& entry);
  void add_times();
  void add_names_once(const std::filesystem::path& folder, const std::string& ending);
  void disown(const std::string& file);
  [[nodiscard]] bool is_in_a_home(const std::filesystem::path& path) const;
  [[nodiscard]] bool is_a_cache(const std::filesystem::path& file);
  void add_names_in(const std::filesystem::path& folder);

  std::vector<std::filesystem::path> homes_;
  InstalledFiles installed_files_;
  Programs programs_;
  // A file that is gone, and was changed later than this, was the program's own.
  std::int64_t started_nanoseconds_;
  Dependencies users_;
  Dependencies installed_;
  std::map<std::string, FileVersion> opened_;
  // Those that they may have changed, and of these, those that are not their input.
  std::set<std::string> written_;
  std::set<std::string> own_;
  // Those that they made because they were missing, such as settings with their defaults.
  std::set<std::string> made_if_missing_;
  // By folder: the data that they asked about, perhaps to take the newest.
  std::map<std::string, std::set<std::string>> compared_;
  // Each folder that was listed, with the names that were asked about since.
  std::map<std::string, std::set<std::string>> listed_;
  std::vector<FileLog::Entry> libraries_;
};

// The file as it is now, for one that a program is known to have read without being seen to.
FileLog::Entry as_read_now(const std::filesystem::path& file);

}  // namespace sil::os
