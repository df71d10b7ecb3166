#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/os/descriptor.h"
#include "common/os/tls_identity.h"
#include "host/target/errors.h"
#include "proto/sil/agent.pb.h"

namespace sil::target {

// A blob or a build has left the agent's cache. Nothing ran, so it may be sent again.
struct Evicted : TargetLost {
  using TargetLost::TargetLost;
};

// One Run call. One thread may read while another writes.
class RunCall {
 public:
  virtual ~RunCall() = default;
  // These return false once the call has ended.
  virtual bool write(const v1::RunRequest& request) = 0;
  virtual bool read(v1::RunResponse& response) = 0;
  virtual void end_writes() = 0;
  virtual void cancel() = 0;
  // After read() has returned false. Throws TargetLost, or std::bad_alloc for a batch too large.
  virtual void finish() = 0;
};

// The process at the other end of a socket: an agent, or the ssh that leads to one. It ends with
// this object.
class Peer {
 public:
  virtual ~Peer() = default;
  // Called once, after the connection was lost. Returns what it said of the cause.
  virtual std::string abandon() = 0;
};

// The calls of agent.proto. Thread-safe. They throw TargetLost.
class Connection {
 public:
  // `name` is for messages: "the board jetson".
  static std::unique_ptr<Connection> over(const std::string& name, os::Descriptor socket,
                                          std::unique_ptr<Peer> peer);
  // "HOST:PORT" or "unix:PATH".
  static std::unique_ptr<Connection> to(const std::string& name, const std::string& address,
                                        const std::optional<os::TlsIdentity>& tls);

  virtual ~Connection() = default;

  virtual v1::Description describe(const v1::DescribeRequest& request) = 0;
  virtual v1::Inspection inspect(const v1::InspectRequest& request) = 0;
  virtual v1::Digests find_missing(const v1::Digests& digests) = 0;
  virtual void put(const std::string& digest, std::string_view bytes) = 0;
  virtual v1::BuildResponse build(const v1::BuildRequest& request) = 0;
  virtual std::unique_ptr<RunCall> run() = 0;

  // Ends all calls, now and until resume().
  virtual void cancel_all() = 0;
  virtual void resume() = 0;

  // `handler` is called, on a thread of its own, as soon as the agent is gone. Once this has
  // returned, the handler that it replaced is not running.
  virtual void on_loss(std::function<void(const std::string& reason)> handler) = 0;
};

}  // namespace sil::target
