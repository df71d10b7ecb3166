#pragma once

#include <set>
#include <span>

#include "common/os/dependencies.h"
#include "common/os/file_log.h"
#include "common/os/installed_files.h"

namespace sil::os {

// Turns what programs did with files into what their result depends on. A file that they wrote
// themselves does not count, and one that has changed since they opened it is unsettled.
class Observation {
 public:
  // `homes` are as for InstalledFiles. Reports may come and go in a folder of scripts, so of its
  // names only those count that have the `script_extension`, or that of a file that was read.
  explicit Observation(std::vector<std::filesystem::path> homes, std::string script_extension = "");

  void add(std::span<const FileLog::Entry> entries);

  // Forgets all but the libraries, which a process never loads a second time.
  void start_again();

  [[nodiscard]] const Dependencies& users() const { return users_; }
  // Only those that were there, by their stamps.
  [[nodiscard]] const Dependencies& installed() const { return installed_; }

 private:
  void add_opened(const FileLog::Entry& entry);
  void add_names_in(const std::filesystem::path& folder);

  InstalledFiles installed_files_;
  std::string script_extension_;
  // A file that is gone, and was changed later than this, was the program's own.
  std::int64_t started_nanoseconds_;
  Dependencies users_;
  Dependencies installed_;
  std::map<std::string, FileVersion> opened_;
  std::set<std::string> written_;
  std::set<std::string> listed_;
  std::vector<FileLog::Entry> libraries_;
};

// The file as it is now, for one that a program is known to have read without being seen to.
FileLog::Entry as_read_now(const std::filesystem::path& file);

}  // namespace sil::os
