#include "tests/boards/sshd.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <thread>

#include "tests/boards/sockets.h"

namespace sil::testing {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

Sshd::Sshd(const fs::path& home) : port_(Listener().port) {
  make_key("host");
  make_key("user");
  os::write_file(at("known_hosts"), "board " + os::read_file(at("host.pub")));
  os::write_file(at("sshd_config"),
                 fmt::format("ListenAddress 127.0.0.1:{0}\nPermitOpen 127.0.0.1:*\nHostKey {1}\n"
                             "AuthorizedKeysFile {2}\nSetEnv HOME={3}\nPidFile none\n"
                             "StrictModes no\nPasswordAuthentication no\nPermitUserRC no\n",
                             port_, at("host"), at("user.pub"), home.string()));
  // Its service would have made this.
  if (::geteuid() == 0) fs::create_directories("/run/sshd");
  const os::Descriptor log(::open(at("log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  process_.emplace(os::Command{{kProgram, "-D", "-e", "-f", at("sshd_config")}},
                   std::map<int, int>{{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}});
  while (os::read_file(at("log")).find("Server listening") == std::string::npos) {
    if (process_->wait_for(5ms)) throw std::runtime_error("sshd: " + os::read_file(at("log")));
  }
}

void Sshd::make_key(const char* name) const {
  const os::Finished made =
      os::run({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", at(name)}}, 60s);
  if (!made.status.succeeded()) throw std::runtime_error("ssh-keygen: " + made.output);
}

fs::path Sshd::client_for(int port) const {
  os::write_file(at("config"),
                 fmt::format("Host behind\n ProxyJump orin\n Port {}\n"
                             "Host *\n HostName 127.0.0.1\n Port {}\n HostKeyAlias board\n"
                             " IdentityFile {}\n IdentitiesOnly yes\n IdentityAgent none\n"
                             " UserKnownHostsFile {}\n StrictHostKeyChecking yes\n BatchMode yes\n"
                             " KexAlgorithms curve25519-sha256\n",
                             port_, port, at("user"), at("known_hosts")));
  os::write_file(at("bin/ssh"),
                 fmt::format("#!/bin/sh\nexec {} -F {} \"$@\"\n",
                             os::find_program("ssh").value().string(), at("config")));
  fs::permissions(at("bin/ssh"), fs::perms::owner_all);
  return at("bin");
}

void Sshd::change_known_key() const {
  os::write_file(at("known_hosts"), "board " + os::read_file(at("user.pub")));
}

}  // namespace sil::testing
