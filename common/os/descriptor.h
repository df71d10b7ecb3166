#pragma once

#include <unistd.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace sil::os {

// Throws std::system_error for errno, naming the limit behind it. `action` reads "cannot open x".
[[noreturn]] void throw_errno(const std::string& action);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// Both ends close on exec. Of a pipe, `first` is the end that is read.
using DescriptorPair = std::pair<Descriptor, Descriptor>;
DescriptorPair make_pipe();
DescriptorPair make_socket_pair();

// A file in memory, of a fixed size that is cut to `ulimit -f`. Pages cost nothing until touched.
Descriptor make_memory_file(const char* name, std::size_t bytes);

// These return false if the other side has gone, or on any other error.
bool read_exactly(int fd, void* data, std::size_t bytes);
bool write_all(int fd, std::string_view bytes);

}  // namespace sil::os
