#pragma once

#include <sys/socket.h>

#include <filesystem>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "common/os/descriptor.h"

namespace sil::service {

// Accepts connections on loopback or on a unix socket. gRPC's own listener would not show us their
// sockets, which tell who is calling.
class LocalListener {
 public:
  using Take = std::function<void(os::Descriptor connection)>;

  // `address` is one that local_names_of() knows. A thread calls `take` for each connection, until
  // this is destroyed. Throws std::system_error.
  LocalListener(const std::string& address, Take take);
  LocalListener(const LocalListener&) = delete;
  LocalListener& operator=(const LocalListener&) = delete;
  ~LocalListener();

  // What port 0 became. Zero for a unix socket.
  [[nodiscard]] int port() const { return port_; }

 private:
  // These return false, and leave the cause in errno.
  bool listen_at(const sockaddr_storage& name, socklen_t size);
  bool listen_on_path(const sockaddr_storage& name);
  bool listen_on_port(sockaddr_storage name);

  void accept_until_stopped(const Take& take) const;

  std::vector<os::Descriptor> sockets_;
  int port_ = 0;
  std::filesystem::path socket_file_;
  os::DescriptorPair stop_ = os::make_pipe();
  std::thread thread_;
};

}  // namespace sil::service
