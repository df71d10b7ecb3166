#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "common/os/descriptor.h"
#include "common/os/tls_identity.h"
#include "target-agent/service/agent.h"

namespace sil::service {

// Serves `agent` until it is destroyed, which cancels the calls in progress and waits for them.
class GrpcServer {
 public:
  // For the one client at the other end of a socket. If a network lies beyond that, the socket is
  // closed once the client has stopped answering.
  GrpcServer(Agent& agent, os::Descriptor connection, bool crosses_network);

  // "HOST:PORT" or "unix:PATH". With `tls`, it takes only clients that the authority has signed.
  // Without, it takes only those of our own user on this machine. Throws std::runtime_error if it
  // can't listen there.
  GrpcServer(Agent& agent, const std::string& address, const std::optional<os::TlsIdentity>& tls);

  ~GrpcServer();

  // The TCP port that it listens on, which tells what port 0 became.
  [[nodiscard]] int port() const;

  // Zero while a call is in progress.
  [[nodiscard]] std::chrono::steady_clock::duration idle_time() const;

  // Whether a call has failed for its device since this was last asked.
  bool take_doubt();

  // What the health service answers.
  void set_serving(bool is_serving);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sil::service
