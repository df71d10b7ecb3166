#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <cstdlib>

// What the observer library, which is preloaded into other programs, writes to a FileLog.
namespace sil::os {

// Names the log. The library reads it at each event, so a process can change logs or have none.
constexpr const char* kFileLogVariable = "SIL_FILE_LOG";

// Tells one version of a file from another without reading it.
struct FileVersion {
  std::uint64_t inode = 0;
  std::int64_t bytes = 0;
  // Of the last change, which unlike the time of modification can't be set back.
  std::int64_t nanoseconds = 0;

  static FileVersion of(const struct stat& status) {
    return {status.st_ino, status.st_size,
            status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
  }
  bool operator==(const FileVersion&) const = default;
};

// In the log it is followed by an absolute path, spelled as the program spelled it.
struct FileEvent {
  enum class Kind : std::uint32_t {
    read,
    // Opened for reading and writing, which some libraries do only to read.
    updated,
    // Made, emptied or replaced.
    written,
    // Opened only for writing, with its contents kept.
    amended,
    // An attempt to open it found nothing.
    missing,
    // A question about it, such as stat(), found nothing.
    asked_for,
    // Such a question found a file or a folder.
    found,
    // A folder whose names were read.
    listed,
    // A shared library. The loader's own calls can't be seen, so these are logged only when the
    // program calls stat() on the log.
    loaded,
    // The program followed the links in it by itself, and may go on with the real path.
    resolved,
  };

  Kind kind = Kind::read;
  std::uint32_t path_length = 0;
  // Of what is read, updated, found or loaded.
  FileVersion version;
};

// In a process that may be observed.
inline void log_loaded_libraries() {
  struct stat unused {};
  if (const char* log = std::getenv(kFileLogVariable)) ::stat(log, &unused);
}

}  // namespace sil::os
