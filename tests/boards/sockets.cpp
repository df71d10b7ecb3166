#include "tests/boards/sockets.h"

#include <netinet/in.h>
#include <sys/socket.h>

namespace sil::testing {
namespace {

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

os::Descriptor tcp_socket() {
  return os::Descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

}  // namespace

Listener::Listener() : socket(tcp_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* name = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), name, size) != 0 || ::listen(socket.get(), 16) != 0 ||
      ::getsockname(socket.get(), name, &size) != 0) {
    os::throw_errno("cannot listen");
  }
  port = ntohs(address.sin_port);
}

os::Descriptor connect_to(int port) {
  os::Descriptor socket = tcp_socket();
  const sockaddr_in address = loopback(port);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return {};
  return socket;
}

}  // namespace sil::testing
