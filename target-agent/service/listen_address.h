#pragma once

#include <sys/socket.h>

#include <string>
#include <vector>

namespace sil::service {

// The agent runs whatever it is sent, so without mutual TLS only this machine may reach it. Throws
// std::invalid_argument for any other address then, and for a unix socket that is in use.
void check_listen_address(const std::string& address, bool has_tls);

// What an address on this machine stands for: a unix socket, a loopback address, or for `localhost`
// those of IPv4 and IPv6. None for any other host. Throws std::invalid_argument.
std::vector<sockaddr_storage> local_names_of(const std::string& address);

}  // namespace sil::service
