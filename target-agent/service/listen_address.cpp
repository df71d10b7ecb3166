#include "target-agent/service/listen_address.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <stdexcept>

#include "target-agent/os/descriptor.h"

namespace sil::service {
namespace {

// gRPC would take the path over from another server without a word.
void check_unix_socket(const std::string& path) {
  sockaddr_un name{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof name.sun_path) {
    throw std::invalid_argument("the path of a unix socket has 1 to 107 bytes");
  }
  path.copy(name.sun_path, path.size());
  const os::Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) {
    throw std::invalid_argument("another program is listening on " + path);
  }
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

}  // namespace

void check_listen_address(const std::string& address, bool has_tls) {
  if (address.starts_with("unix:")) return check_unix_socket(address.substr(5));
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) {
    throw std::invalid_argument("an address is HOST:PORT or unix:PATH, not " + address);
  }
  if (!has_tls && !is_loopback(address.substr(0, colon))) {
    throw std::invalid_argument(
        "refusing to listen on " + address +
        ": beyond loopback the agent needs mutual TLS; make certificates with "
        "`pil certs`, and give it --tls");
  }
}

}  // namespace sil::service
