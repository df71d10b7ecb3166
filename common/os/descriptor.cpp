#include "common/os/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "common/os/resource_limits.h"

namespace sil::os {

void throw_errno(const std::string& action) {
  const int error = errno;
  const std::string limit = error == EFBIG && file_limit() ? " under " + file_limit()->text()
                            : error == ENOMEM              ? under_limits()
                                                           : "";
  throw std::system_error(error, std::generic_category(), action + limit);
}

DescriptorPair make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

DescriptorPair make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot make a socket pair");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor make_memory_file(const char* name, std::size_t bytes) {
  // A file of less than a page is of no use, so the system may refuse that.
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  if (file_limit()) bytes = std::max(std::min(bytes, file_limit()->bytes), page);
  Descriptor file(::memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (file.get() < 0 || ::ftruncate(file.get(), static_cast<off_t>(bytes)) != 0 ||
      ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
    throw_errno("cannot make shared memory");
  }
  return file;
}

bool read_exactly(int fd, void* data, std::size_t bytes) {
  auto* next = static_cast<char*>(data);
  while (bytes > 0) {
    const ssize_t got = TEMP_FAILURE_RETRY(::read(fd, next, bytes));
    if (got <= 0) return false;
    next += got;
    bytes -= got;
  }
  return true;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (put < 0) return false;
    bytes.remove_prefix(put);
  }
  return true;
}

}  // namespace sil::os
