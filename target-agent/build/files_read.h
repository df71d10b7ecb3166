#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "common/os/dependencies.h"
#include "common/os/file_log.h"
#include "target-agent/build/source_tree.h"

namespace sil::build {

// What one build read. The compilers' own lists name their headers. The log adds what no compiler
// lists: libraries, files of options, and each place where a header was looked for in vain.
class FilesRead {
 public:
  // Before the first tool runs in `folder`, which holds the build's own files.
  explicit FilesRead(std::filesystem::path folder);

  // For each tool.
  [[nodiscard]] std::map<std::string, std::string> environment() const {
    return log_.environment();
  }

  struct Account {
    // Of this machine's files. A copied tree is left out, since its request stands for it.
    os::Dependencies for_cache;
    // As BuildResponse.dependencies.
    os::Dependencies for_client;
    // False if a tool could not be observed, so that some files may be lacking.
    bool is_whole = true;
  };
  // After the last tool. `real_name` undoes the links that tools were given in place of folders.
  Account account(const SourceTree& tree, const std::function<std::string(std::string)>& real_name);

  // Those that the make rule in this file names. One that was edited during the build is unsettled.
  [[nodiscard]] os::Dependencies listed_in(const std::filesystem::path& rule) const;

 private:
  [[nodiscard]] bool is_scratch(const std::string& file) const;
  [[nodiscard]] std::vector<os::FileLog::Entry> entries_in(const std::filesystem::path& rule) const;

  std::filesystem::path folder_;
  os::FileLog log_;
  std::int64_t started_nanoseconds_;
};

}  // namespace sil::build
