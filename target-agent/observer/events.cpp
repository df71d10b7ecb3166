#include "target-agent/observer/events.h"

#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/os/file_event.h"

// Files are reached by system calls, since the C library's functions would lead back here.
namespace sil::observer {
namespace {

using Kind = os::FileEvent::Kind;

class KeptErrno {
 public:
  ~KeptErrno() { errno = value_; }
  [[nodiscard]] bool says_missing() const { return value_ == ENOENT || value_ == ENOTDIR; }

 private:
  int value_ = errno;
};

const char* log_name() {
  const char* name = std::getenv(os::kFileLogVariable);
  return name != nullptr && *name != '\0' ? name : nullptr;
}

// Returns its length, or 0 if it is unknown.
long folder_of(int at, char (&folder)[PATH_MAX]) {
  if (at == AT_FDCWD) {
    const long with_nul = ::syscall(SYS_getcwd, folder, sizeof folder);
    return with_nul > 0 ? with_nul - 1 : 0;
  }
  char link[32];
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", at);
  const long length = ::syscall(SYS_readlinkat, AT_FDCWD, link, folder, sizeof folder - 1);
  return length > 0 ? length : 0;
}

void log(Kind kind, int at, const char* path, os::FileVersion version = {}) {
  const char* name = log_name();
  if (name == nullptr || path == nullptr || *path == '\0') return;
  char folder[PATH_MAX];
  long before = 0;
  if (*path != '/') {
    if ((before = folder_of(at, folder)) == 0) return;
    folder[before++] = '/';
  }
  const std::size_t length = std::strlen(path);
  os::FileEvent event{kind, static_cast<std::uint32_t>(before + length), version};
  const iovec parts[] = {{&event, sizeof event},
                         {folder, static_cast<std::size_t>(before)},
                         {const_cast<char*>(path), length}};
  // It is opened each time, because a program may close descriptors that it does not know.
  const long file = ::syscall(SYS_openat, AT_FDCWD, name, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  ::syscall(SYS_writev, file, parts, 3);
  ::syscall(SYS_close, file);
}

int log_library(dl_phdr_info* library, std::size_t /*bytes*/, void* first) {
  // A process that is given another log has had no library logged there.
  static unsigned long long loads_logged = 0;
  static const char* logged_to = nullptr;
  if (bool& is_first = *static_cast<bool*>(first); is_first) {
    if (library->dlpi_adds == loads_logged && logged_to == log_name()) return 1;
    loads_logged = library->dlpi_adds;
    logged_to = log_name();
    is_first = false;
  }
  struct stat status {};
  if (::syscall(SYS_newfstatat, AT_FDCWD, library->dlpi_name, &status, 0) == 0)
    log(Kind::loaded, AT_FDCWD, library->dlpi_name, os::FileVersion::of(status));
  return 0;
}

}  // namespace

void note_open(int at, const char* path, int flags, int descriptor) {
  const KeptErrno kept;
  if (log_name() == nullptr) return;
  const bool replaces = (flags & (O_TRUNC | O_EXCL)) != 0;
  const bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
  if (descriptor < 0) {
    if (kept.says_missing() && !replaces && !only_writes) log(Kind::missing, at, path);
    return;
  }
  struct stat status {};
  if (::syscall(SYS_fstat, descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  const Kind reading = (flags & O_ACCMODE) == O_RDWR ? Kind::updated : Kind::read;
  const Kind keeping = only_writes ? Kind::amended : reading;
  log(replaces ? Kind::written : keeping, at, path, os::FileVersion::of(status));
}

void note_stream(const char* path, const char* mode, int descriptor) {
  const int one_way = *mode == 'r' ? O_RDONLY : O_WRONLY;
  const int access = std::strchr(mode, '+') != nullptr ? O_RDWR : one_way;
  note_open(AT_FDCWD, path, access | (*mode == 'w' ? O_TRUNC : 0), descriptor);
}

void note_question(int at, const char* path, int result) {
  const KeptErrno kept;
  if (log_name() == nullptr) return;
  if (result != 0) {
    if (kept.says_missing()) log(Kind::asked_for, at, path);
    return;
  }
  struct stat status {};
  if (::syscall(SYS_newfstatat, at, path, &status, 0) == 0 &&
      (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
    log(Kind::found, at, path, os::FileVersion::of(status));
}

bool is_request_for_libraries(const char* path) {
  const char* name = log_name();
  if (name == nullptr || path == nullptr || std::strcmp(path, name) != 0) return false;
  bool is_first = true;
  ::dl_iterate_phdr(log_library, &is_first);
  errno = EPERM;
  return true;
}

void note_renamed_to(int at, const char* path, int result) {
  const KeptErrno kept;
  if (result == 0) log(Kind::written, at, path);
}

void note_resolved(const char* path, bool has_succeeded) {
  const KeptErrno kept;
  if (has_succeeded || kept.says_missing())
    log(has_succeeded ? Kind::resolved : Kind::asked_for, AT_FDCWD, path);
}

void note_listing(int at, const char* path) {
  const KeptErrno kept;
  log(Kind::listed, at, path);
}

void note_pattern(const char* pattern) {
  const std::size_t plain = std::strcspn(pattern, "*?[");
  if (pattern[plain] == '\0' || plain >= PATH_MAX - 1) return;
  const auto* slash = static_cast<const char*>(::memrchr(pattern, '/', plain));
  char folder[PATH_MAX] = ".";
  if (slash != nullptr) {
    std::memcpy(folder, pattern, slash + 1 - pattern);
    folder[slash + 1 - pattern] = '\0';
  }
  note_listing(AT_FDCWD, folder);
  // As a question about "FOLDER/*.EXTENSION", which also counts while nothing matches.
  const char* extension = std::strrchr(pattern + plain, '.');
  const std::size_t length = slash != nullptr ? std::strlen(folder) : 0;
  if (extension == nullptr || std::strpbrk(extension, "/*?[") != nullptr ||
      length + std::strlen(extension) + 2 > PATH_MAX)
    return;
  const KeptErrno kept;
  folder[length] = '*';
  std::memcpy(folder + length + 1, extension, std::strlen(extension) + 1);
  log(Kind::asked_for, AT_FDCWD, folder);
}

}  // namespace sil::observer
