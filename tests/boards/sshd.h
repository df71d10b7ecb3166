#pragma once

#include <optional>

#include "common/os/files.h"
#include "common/os/process.h"

namespace sil::testing {

// A real sshd on loopback, which lets in this user with a key of its own.
class Sshd {
 public:
  static constexpr const char* kProgram = "/usr/sbin/sshd";

  // Logins get `home` as their HOME.
  explicit Sshd(const std::filesystem::path& home);

  [[nodiscard]] int port() const { return port_; }

  // A folder for PATH with an `ssh` that reads `config` in place of the user's. That has a host
  // `orin`, reached at this port, and `behind`, reached through it.
  [[nodiscard]] std::filesystem::path client_for(int port) const;

  // Makes that client expect another host key.
  void change_known_key() const;

 private:
  [[nodiscard]] std::string at(const char* name) const { return folder_.path() / name; }
  void make_key(const char* name) const;

  os::TemporaryFolder folder_;
  int port_ = 0;
  std::optional<os::Process> process_;
};

}  // namespace sil::testing
