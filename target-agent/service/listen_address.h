#pragma once

#include <string>

namespace sil::service {

// The agent runs whatever it is sent, so without mutual TLS only this machine may reach it. Throws
// std::invalid_argument for any other address then, and for a unix socket that is in use.
void check_listen_address(const std::string& address, bool has_tls);

}  // namespace sil::service
