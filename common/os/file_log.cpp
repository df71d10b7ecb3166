#include "common/os/file_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/os/files.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;

std::string path_of(const Descriptor& ours) {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(ours.get());
}

// LD_PRELOAD can't hold a space or a colon, which the path of our installation may.
const Descriptor& observer_library() {
  static const Descriptor library = [] {
    const fs::path file = installation_root() / "libexec/silpil/sil-observer.so";
    Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (opened.get() < 0) throw_errno("cannot read " + file.string());
    return opened;
  }();
  return library;
}

std::string without_dots(std::string_view path) {
  fs::path plain;
  for (const fs::path& part : fs::path(path)) {
    if (!part.empty() && part != ".") plain /= part;
  }
  return plain;
}

bool is_the_kernels(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

}  // namespace

FileLog::FileLog() : file_(::memfd_create("silpil-files", MFD_CLOEXEC)) {
  if (file_.get() < 0) throw_errno("cannot make a log of files");
}

std::string FileLog::path() const { return path_of(file_); }

std::map<std::string, std::string> FileLog::environment() const {
  std::map<std::string, std::string> variables = environment_without_log();
  variables[kFileLogVariable] = path();
  return variables;
}

std::map<std::string, std::string> FileLog::environment_without_log() {
  // The user's own come first, as a sanitizer's library must.
  const char* theirs = std::getenv("LD_PRELOAD");
  const std::string before = theirs != nullptr && *theirs != '\0' ? theirs + std::string(":") : "";
  return {{"LD_PRELOAD", before + path_of(observer_library())}, {kFileLogVariable, ""}};
}

std::vector<FileLog::Entry> FileLog::take() {
  std::string bytes(::lseek(file_.get(), 0, SEEK_END) - taken_, '\0');
  ::lseek(file_.get(), taken_, SEEK_SET);
  if (!read_exactly(file_.get(), bytes.data(), bytes.size()))
    throw_errno("cannot read a log of files");
  std::vector<Entry> entries;
  FileEvent event;
  for (std::string_view rest = bytes; rest.size() >= sizeof event;) {
    std::memcpy(&event, rest.data(), sizeof event);
    const std::size_t length = sizeof event + event.path_length;
    if (rest.size() < length) break;
    std::string path = without_dots(rest.substr(sizeof event, event.path_length));
    if (!is_the_kernels(path)) entries.push_back({event.kind, std::move(path), event.version});
    rest.remove_prefix(length);
    taken_ += static_cast<off_t>(length);
  }
  return entries;
}

}  // namespace sil::os
