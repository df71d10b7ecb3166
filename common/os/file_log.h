#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/os/descriptor.h"
#include "common/os/file_event.h"

namespace sil::os {

// Sees which files other processes open, and which they look for in vain. A process is seen if it
// is linked dynamically and is started with environment(), and so are its children.
class FileLog {
 public:
  struct Entry {
    FileEvent::Kind kind;
    // Absolute and without "." parts. Links and ".." are left for the system to follow.
    std::string path;
    FileVersion version;
  };

  // Throws std::system_error.
  FileLog();

  // For kFileLogVariable, in any process that may inspect this one.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::map<std::string, std::string> environment() const;
  // For a process that will be told of its log later. Throws std::system_error.
  static std::map<std::string, std::string> environment_without_log();

  // What was logged since the last call, but for the kernel's own folders such as /proc.
  std::vector<Entry> take();

 private:
  Descriptor file_;
  off_t taken_ = 0;
};

}  // namespace sil::os
