#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "target-agent/os/descriptor.h"

// Everything here throws std::system_error, with the path in its text.
namespace sil::os {

std::string read_file(const std::filesystem::path& path);

// Makes missing folders. A reader sees the old file or the new one, never a part. A path that is
// no regular file, such as /dev/stdout, is written in place.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// A new, private folder under `parent`, removed with its contents at the end.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Makes it again if somebody has removed it, as by deleting the cache.
  void restore();

 private:
  void lock();

  std::filesystem::path path_;
  // Shows that its owner lives.
  Descriptor lock_;
};

// Removes the temporary folders under `parent` whose owners were killed. Never throws.
void remove_abandoned_folders(const std::filesystem::path& parent);

// The folder that holds bin/, libexec/ and share/ of the running program.
std::filesystem::path installation_root();

// SIL_CACHE_DIR, else silpil/ in the XDG cache.
std::filesystem::path cache_folder();

// For temporary folders: in the cache, so that files can be moved into it.
std::filesystem::path scratch_folder();

// silpil/ in the XDG config folder.
std::filesystem::path config_folder();

// Searches PATH, unless `name` has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace sil::os
