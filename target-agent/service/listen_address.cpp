#include "target-agent/service/listen_address.h"

#include <arpa/inet.h>
#include <sys/un.h>

#include <charconv>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "common/os/descriptor.h"

namespace sil::service {
namespace {

constexpr std::string_view kUnix = "unix:";

template <class Name>
sockaddr_storage stored(const Name& name) {
  sockaddr_storage storage{};
  std::memcpy(&storage, &name, sizeof name);
  return storage;
}

sockaddr_un unix_name_of(const std::string& path) {
  sockaddr_un name{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof name.sun_path) {
    throw std::invalid_argument("the path of a unix socket has 1 to 107 bytes");
  }
  path.copy(name.sun_path, path.size());
  return name;
}

// Listening would take the path over from another server without a word.
void check_unix_socket(const std::string& path) {
  const sockaddr_un name = unix_name_of(path);
  const os::Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) {
    throw std::invalid_argument("another program is listening on " + path);
  }
}

std::size_t colon_in(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (colon != std::string::npos) return colon;
  throw std::invalid_argument("an address is HOST:PORT or unix:PATH, not " + address);
}

// In the network's byte order.
in_port_t port_of(const std::string& address) {
  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto parsed = std::from_chars(address.data() + colon_in(address) + 1, end, port);
  if (parsed.ec == std::errc() && parsed.ptr == end) return htons(port);
  throw std::invalid_argument("the port of " + address + " is not a number from 0 to 65535");
}

}  // namespace

std::vector<sockaddr_storage> local_names_of(const std::string& address) {
  if (address.starts_with(kUnix)) return {stored(unix_name_of(address.substr(kUnix.size())))};
  const std::string host = address.substr(0, colon_in(address));
  const bool is_localhost = host == "localhost";
  std::vector<sockaddr_storage> names;
  if (in_addr ipv4{}; ::inet_pton(AF_INET, is_localhost ? "127.0.0.1" : host.c_str(), &ipv4) == 1 &&
                      ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET) {
    names.push_back(stored(sockaddr_in{AF_INET, port_of(address), ipv4}));
  }
  const std::string bracketed =
      host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : "";
  if (in6_addr ipv6{};
      ::inet_pton(AF_INET6, is_localhost ? "::1" : bracketed.c_str(), &ipv6) == 1 &&
      (IN6_IS_ADDR_LOOPBACK(&ipv6) ||
       (IN6_IS_ADDR_V4MAPPED(&ipv6) && ipv6.s6_addr[12] == IN_LOOPBACKNET))) {
    names.push_back(stored(sockaddr_in6{AF_INET6, port_of(address), 0, ipv6}));
  }
  return names;
}

void check_listen_address(const std::string& address, bool has_tls) {
  if (address.starts_with(kUnix)) return check_unix_socket(address.substr(kUnix.size()));
  if (local_names_of(address).empty() && !has_tls) {
    throw std::invalid_argument(
        "refusing to listen on " + address +
        ": beyond loopback the agent needs mutual TLS; make certificates with "
        "`pil certs`, and give it --tls");
  }
}

}  // namespace sil::service
