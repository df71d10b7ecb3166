#include "target-agent/os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <sstream>

namespace sil::os {
namespace fs = std::filesystem;
namespace {

bool write_in_place(const fs::path& path, std::string_view bytes) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return file.get() >= 0 && write_all(file.get(), bytes) && ::close(file.release()) == 0;
}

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

// Nothing for a path outside the cache, and "." for the cache itself.
std::optional<fs::path> place_in_cache(const fs::path& path) {
  if (!path.is_absolute()) return std::nullopt;
  fs::path place = path.lexically_normal().lexically_relative(cache_folder().lexically_normal());
  if (place.empty() || *place.begin() == "..") return std::nullopt;
  return place;
}

// `action` reads "cannot write x".
[[noreturn]] void throw_unwritten(std::error_code cause, const fs::path& path,
                                  const std::string& action) {
  constexpr std::array kOfThePlace = {EACCES, EPERM, EROFS, ENOTDIR, ENOENT, EEXIST};
  if (std::count(kOfThePlace.begin(), kOfThePlace.end(), cause.value()) > 0 && place_in_cache(path))
    throw UnusableCache(cause, "can't be written: " + cause.message());
  throw std::system_error(cause, action);
}

// Backup programs leave out a folder that has this file.
void tag_as_cache(const fs::path& folder) {
  if (const fs::path tag = folder / "CACHEDIR.TAG"; ::access(tag.c_str(), F_OK) != 0) {
    write_in_place(tag, "Signature: 8a477f597d28d172789f06886806bc55\n# The cache of silpil.\n");
  }
}

std::error_code try_to_make(const fs::path& folder) {
  std::error_code cause;
  if (fs::is_directory(folder, cause)) return {};
  const std::optional<fs::path> place = place_in_cache(folder);
  if (place && *place != ".") {
    fs::path step = cache_folder();
    // Unlike removing, unlinking can't take a folder that another process has just made.
    for (const fs::path& name : *place) {
      if (!fs::is_directory(step /= name, cause)) ::unlink(step.c_str());
    }
  }
  fs::create_directories(folder, cause);
  if (place && !cause) tag_as_cache(cache_folder());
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
  std::array<char, 65536> piece;
  while (const ssize_t got = TEMP_FAILURE_RETRY(::read(file.get(), piece.data(), piece.size()))) {
    if (got < 0) throw_errno("cannot read " + path.string());
    bytes.append(piece.data(), got);
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  if (const auto status = fs::symlink_status(path, ignored);
      fs::exists(status) && !fs::is_regular_file(status)) {
    if (!place_in_cache(path)) {
      if (!write_in_place(path, bytes)) throw_errno("cannot write " + path.string());
      return;
    }
    if (fs::is_directory(status)) fs::remove_all(path, ignored);
  }
  if (const auto cause =
          path.has_parent_path() ? try_to_make(path.parent_path()) : std::error_code())
    throw_unwritten(cause, path, "cannot write " + path.string());
  static std::atomic<unsigned> drafts;
  fs::path draft = path;
  draft += "." + std::to_string(::getpid()) + "-" + std::to_string(drafts++) + ".part";
  if (!write_in_place(draft, bytes) || ::rename(draft.c_str(), path.c_str()) != 0) {
    const std::error_code cause(errno, std::generic_category());
    fs::remove(draft, ignored);
    throw_unwritten(cause, path, "cannot write " + path.string());
  }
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
  if (const std::string own = environment("SIL_CACHE_DIR"); !own.empty())
    return fs::absolute(own) / kOwnCacheFolder;
  return xdg_folder("XDG_CACHE_HOME", ".cache");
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
