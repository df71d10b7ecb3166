#include "common/os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "common/os/file_in_pieces.h"

namespace sil::os {
namespace fs = std::filesystem;
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path xdg_folder(const char* variable, const char* in_home) {
  if (const fs::path xdg = environment(variable); xdg.is_absolute()) return xdg / "silpil";
  if (const fs::path home = environment("HOME"); home.is_absolute())
    return home / in_home / "silpil";
  return fs::absolute(".sil") / in_home;
}

constexpr std::string_view kTemporaryName = "silpil-XXXXXX";
constexpr std::string_view kTemporaryPrefix = kTemporaryName.substr(0, kTemporaryName.find('X'));

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

const std::string kCacheMark = std::string(".") + kOwnCacheFolder;

// Nothing for a path outside the cache, and "." for the cache itself.
std::optional<fs::path> place_in_cache(const fs::path& path) {
  if (!path.is_absolute()) return std::nullopt;
  fs::path place = path.lexically_normal().lexically_relative(cache_folder().lexically_normal());
  if (place.empty() || *place.begin() == "..") return std::nullopt;
  return place;
}

// Throws UnusableCache if that is what keeps `path` from being written.
void blame_cache(std::error_code cause, const fs::path& path) {
  constexpr std::array kOfThePlace = {EACCES, EPERM, EROFS, ENOTDIR, ENOENT, EEXIST};
  if (std::count(kOfThePlace.begin(), kOfThePlace.end(), cause.value()) > 0 && place_in_cache(path))
    throw UnusableCache(cause, "can't be written: " + cause.message());
}

// `action` reads "cannot write x".
[[noreturn]] void throw_unwritten(std::error_code cause, const fs::path& path,
                                  const std::string& action) {
  blame_cache(cause, path);
  throw std::system_error(cause, action);
}

std::error_code try_to_make(const fs::path& folder) {
  std::error_code cause;
  if (fs::is_directory(folder, cause)) return {};
  const std::optional<fs::path> place = place_in_cache(folder);
  if (place) {
    // The mark comes first, so that no other process finds the folder used and without it.
    fs::path step = cache_folder();
    fs::create_directories(step, cause);
    if (!fs::exists(step / kCacheMark, cause)) std::ofstream(step / kCacheMark).put('\n');
    // Unlike removing, unlinking can't take a folder that another process has just made.
    for (const fs::path& name : *place) {
      if (!fs::is_directory(step /= name, cause)) ::unlink(step.c_str());
    }
  }
  fs::create_directories(folder, cause);
  return cause;
}

bool holds(const fs::path& path, std::string_view bytes) {
  std::error_code absent;
  return fs::file_size(path, absent) == bytes.size() && ::access(path.c_str(), R_OK) == 0 &&
         read_file(path) == bytes;
}

}  // namespace

UnusableCache::UnusableCache(std::error_code cause, const std::string& problem)
    : std::system_error(cause),
      text_("the cache " + cache_folder().string() + " " + problem +
            ". Set SIL_CACHE_DIR to a folder where you may write files and run programs") {}

std::string read_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw_errno("cannot read " + path.string());
  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = fs::file_size(path, has_no_size); !has_no_size) bytes.reserve(size);
  std::array<char, 65536> piece;
  while (const ssize_t got = TEMP_FAILURE_RETRY(::read(file.get(), piece.data(), piece.size()))) {
    if (got < 0) throw_errno("cannot read " + path.string());
    bytes.append(piece.data(), got);
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) try {
  if (place_in_cache(path)) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) fs::remove_all(path, ignored);
    make_folders(path.parent_path());
  }
  write_file_in_pieces(path, [&](const Sink& sink) { sink(bytes); });
} catch (const std::system_error& error) {
  blame_cache(error.code(), path);
  throw;
}

void ensure_file(const fs::path& path, std::string_view bytes) {
  if (!holds(path, bytes)) write_file(path, bytes);
}

void make_folders(const fs::path& folder) {
  if (const std::error_code cause = try_to_make(folder))
    throw_unwritten(cause, folder, "cannot make the folder " + folder.string());
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  make_folders(parent);
  // Until it is locked, another process may take it for abandoned.
  while (path_.empty() || !fs::exists(path_)) {
    std::string name = parent / kTemporaryName;
    if (::mkdtemp(name.data()) == nullptr) {
      const std::error_code cause(errno, std::generic_category());
      throw_unwritten(cause, parent, "cannot make a folder in " + parent.string());
    }
    path_ = name;
    lock();
  }
}

void TemporaryFolder::lock() {
  lock_ = open_folder(path_);
  TEMP_FAILURE_RETRY(::flock(lock_.get(), LOCK_SH));
}

void TemporaryFolder::restore() {
  for (std::error_code absent; !fs::is_directory(path_, absent); lock()) make_folders(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kTemporaryPrefix) || name.size() != kTemporaryName.size()) continue;
    const Descriptor folder = open_folder(entry->path());
    if (::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
  }
}

fs::path installation_root() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return folder.filename() == "silpil" ? folder.parent_path().parent_path() : folder.parent_path();
}

fs::path cache_folder() {
  const std::string named = environment("SIL_CACHE_DIR");
  if (named.empty()) return xdg_folder("XDG_CACHE_HOME", ".cache");
  const fs::path folder = fs::absolute(named);
  std::error_code absent;
  const bool is_unused = fs::directory_iterator(folder, absent) == fs::directory_iterator();
  const bool is_ours = (is_unused || fs::exists(folder / kCacheMark, absent)) &&
                       !fs::exists(folder / kOwnCacheFolder, absent);
  // Without a slash at its end.
  return is_ours ? (folder / "").parent_path() : folder / kOwnCacheFolder;
}

void require_executable_cache() {
  make_folders(scratch_folder());
  struct statvfs mount {};
  if (::statvfs(cache_folder().c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
    throw UnusableCache(std::make_error_code(std::errc::permission_denied),
                        "is on a noexec mount, so what is built there can't run");
  }
}

fs::path scratch_folder() { return cache_folder() / "scratch"; }

fs::path config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }

std::optional<fs::path> find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    return ::access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  }
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path candidate = fs::absolute(fs::path(folder) / name);
    if (runnable(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace sil::os
