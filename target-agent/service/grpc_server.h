#pragma once

#include <memory>
#include <string>

#include "target-agent/os/descriptor.h"
#include "target-agent/service/agent.h"

namespace sil::service {

// Serves `agent` until it is destroyed, which cancels the calls in progress and waits for them.
class GrpcServer {
 public:
  // For the one client at the other end of a socket.
  GrpcServer(Agent& agent, os::Descriptor connection);

  // "HOST:PORT" or "unix:PATH". Throws std::runtime_error if it can't listen there.
  GrpcServer(Agent& agent, const std::string& address);

  ~GrpcServer();

  // The TCP port that it listens on, which tells what port 0 became.
  [[nodiscard]] int port() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sil::service
