#include "target-agent/service/local_listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>

#include "target-agent/service/listen_address.h"

namespace sil::service {
namespace {

using namespace std::chrono_literals;

void turn_on(const os::Descriptor& socket, int level, int option) {
  const int yes = 1;
  ::setsockopt(socket.get(), level, option, &yes, sizeof yes);
}

in_port_t& port_in(sockaddr_storage& name) {
  return name.ss_family == AF_INET ? reinterpret_cast<sockaddr_in&>(name).sin_port
                                   : reinterpret_cast<sockaddr_in6&>(name).sin6_port;
}

}  // namespace

LocalListener::LocalListener(const std::string& address, Take take) {
  for (const sockaddr_storage& name : local_names_of(address)) {
    if (name.ss_family == AF_UNIX ? listen_on_path(name) : listen_on_port(name)) continue;
    // `localhost` can do without IPv6, but must not share its port with another server.
    if (sockets_.empty() || errno == EADDRINUSE) os::throw_errno("cannot listen on " + address);
  }
  thread_ = std::thread([this, take = std::move(take)] { accept_until_stopped(take); });
}

LocalListener::~LocalListener() {
  stop_.second = {};
  thread_.join();
  if (!socket_file_.empty()) ::unlink(socket_file_.c_str());
}

bool LocalListener::listen_at(const sockaddr_storage& name, socklen_t size) {
  os::Descriptor socket(::socket(name.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (socket.get() < 0) return false;
  // An agent that is restarted gets its port back at once.
  turn_on(socket, SOL_SOCKET, SO_REUSEADDR);
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&name), size) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return false;
  }
  sockets_.push_back(std::move(socket));
  return true;
}

bool LocalListener::listen_on_path(const sockaddr_storage& name) {
  socket_file_ = reinterpret_cast<const sockaddr_un&>(name).sun_path;
  // An agent that was killed has left its socket.
  if (std::error_code absent; is_socket(socket_file_, absent)) ::unlink(socket_file_.c_str());
  return listen_at(name, sizeof(sockaddr_un));
}

bool LocalListener::listen_on_port(sockaddr_storage name) {
  if (port_ != 0) port_in(name) = htons(port_);
  socklen_t size = name.ss_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  if (!listen_at(name, size)) return false;
  ::getsockname(sockets_.back().get(), reinterpret_cast<sockaddr*>(&name), &size);
  port_ = ntohs(port_in(name));
  return true;
}

void LocalListener::accept_until_stopped(const Take& take) const {
  std::vector<pollfd> watched = {{stop_.first.get(), POLLIN, 0}};
  for (const os::Descriptor& socket : sockets_) watched.push_back({socket.get(), POLLIN, 0});
  while (::poll(watched.data(), watched.size(), -1) < 0 || watched[0].revents == 0) {
    for (const os::Descriptor& socket : sockets_) {
      os::Descriptor connection(
          ::accept4(socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
      if (connection.get() < 0) {
        // Descriptors or memory have run out, and may come back.
        if (errno != EAGAIN && errno != ECONNABORTED) std::this_thread::sleep_for(100ms);
        continue;
      }
      if (port_ != 0) turn_on(connection, IPPROTO_TCP, TCP_NODELAY);
      try {
        take(std::move(connection));
      } catch (const std::bad_alloc&) {
        // The client sees its connection close.
      }
    }
  }
}

}  // namespace sil::service
