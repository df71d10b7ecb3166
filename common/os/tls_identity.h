#pragma once

#include <filesystem>
#include <string>

#include "common/os/files.h"

namespace sil::os {

// One side of mutual TLS: a folder with three PEM files.
struct TlsIdentity {
  // The authority that must have signed the other side's certificate.
  static constexpr const char* kAuthorityFile = "ca.pem";
  static constexpr const char* kCertificateFile = "cert.pem";
  static constexpr const char* kKeyFile = "key.pem";

  // Throws std::runtime_error, also for a key that does not fit the certificate.
  static TlsIdentity read(const std::filesystem::path& folder);

  std::string authority;
  std::string certificate;
  std::string key;
};

}  // namespace sil::os
