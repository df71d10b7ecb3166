#include "target-agent/os/files.h"

#include <fcntl.h>
#include <sys/file.h>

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

constexpr std::string_view kTemporaryPrefix = "silpil-";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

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
    if (!write_in_place(path, bytes)) throw_errno("cannot write " + path.string());
    return;
  }
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  static std::atomic<unsigned> drafts;
  fs::path draft = path;
  draft += "." + std::to_string(::getpid()) + "-" + std::to_string(drafts++) + ".part";
  if (!write_in_place(draft, bytes) || ::rename(draft.c_str(), path.c_str()) != 0) {
    const std::error_code cause(errno, std::generic_category());
    fs::remove(draft, ignored);
    throw std::system_error(cause, "cannot write " + path.string());
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::error_code cause;
  fs::create_directories(parent, cause);
  if (cause) throw std::system_error(cause, "cannot make the folder " + parent.string());
  // Until it is locked, another process may take it for abandoned.
  while (path_.empty() || !fs::exists(path_)) {
    std::string name = (parent / kTemporaryPrefix).string() + "XXXXXX";
    if (::mkdtemp(name.data()) == nullptr)
      throw_errno("cannot make a folder in " + parent.string());
    path_ = name;
    lock();
  }
}

void TemporaryFolder::lock() {
  lock_ = open_folder(path_);
  TEMP_FAILURE_RETRY(::flock(lock_.get(), LOCK_SH));
}

void TemporaryFolder::restore() {
  while (fs::create_directories(path_)) lock();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    if (!entry->path().filename().string().starts_with(kTemporaryPrefix)) continue;
    const Descriptor folder = open_folder(entry->path());
    if (::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
  }
}

fs::path installation_root() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return folder.filename() == "silpil" ? folder.parent_path().parent_path() : folder.parent_path();
}

fs::path cache_folder() {
  if (const std::string own = environment("SIL_CACHE_DIR"); !own.empty()) return fs::absolute(own);
  return xdg_folder("XDG_CACHE_HOME", ".cache");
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
