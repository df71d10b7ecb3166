#pragma once

#include <filesystem>
#include <string>

#include "target-agent/os/files.h"

namespace sil::os {

// One side of mutual TLS: a folder with three PEM files.
struct TlsIdentity {
  // The authority that must have signed the other side's certificate.
  static constexpr const char* kAuthorityFile = "ca.pem";
  static constexpr const char* kCertificateFile = "cert.pem";
  static constexpr const char* kKeyFile = "key.pem";

  // Throws std::system_error.
  static TlsIdentity read(const std::filesystem::path& folder) {
    const auto pem = [&](const char* name) {
      std::string text = read_file(folder / name);
      // gRPC takes an empty authority to mean all of the system's.
      if (text.find("-----BEGIN ") != std::string::npos) return text;
      throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                              (folder / name).string() + " is not a PEM file");
    };
    return {pem(kAuthorityFile), pem(kCertificateFile), pem(kKeyFile)};
  }

  std::string authority;
  std::string certificate;
  std::string key;
};

}  // namespace sil::os
