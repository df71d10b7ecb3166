#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "common/os/descriptor.h"

// Everything here throws std::system_error, with the path in its text.
namespace sil::os {

// The cache can't be written, or code can't be run from it. Its text gives the cause and the fix.
class UnusableCache : public std::system_error {
 public:
  // `problem` reads "can't be written".
  UnusableCache(std::error_code cause, const std::string& problem);
  [[nodiscard]] const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;
};

std::string read_file(const std::filesystem::path& path);

// Makes missing folders. A reader sees the old file or the new one, never a part. A path that is
// no regular file, such as /dev/stdout, is written in place. In the cache, where everything is
// ours, whatever stands in the way of the file or its folders is replaced.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// As write_file(), unless the file holds these bytes already. Then it keeps its time.
void ensure_file(const std::filesystem::path& path, std::string_view bytes);

// Makes it, and those above it, as write_file() does.
void make_folders(const std::filesystem::path& folder);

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

// The cache's name among a user's files. A file of this name, after a dot, marks a folder as ours.
constexpr const char* kOwnCacheFolder = "silpil-cache.v1";

// SIL_CACHE_DIR if that is new or ours, else a folder in it. By default silpil/ in the XDG cache.
std::filesystem::path cache_folder();

// Throws UnusableCache if the cache's mount forbids running code.
void require_executable_cache();

// For temporary folders: in the cache, so that files can be moved into it.
std::filesystem::path scratch_folder();

// silpil/ in the XDG config folder.
std::filesystem::path config_folder();

// Searches PATH, unless `name` has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace sil::os
