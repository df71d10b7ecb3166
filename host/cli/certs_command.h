#pragma once

#include <string>
#include <vector>

namespace sil::cli {

struct CertificateOrder {
  std::string folder;
  // For each agent: its names and addresses, joined by commas.
  std::vector<std::string> hosts;
  std::vector<std::string> clients;
};

// Returns the exit code. Throws InputError and std::system_error.
int certs_command(const CertificateOrder& order);

}  // namespace sil::cli
