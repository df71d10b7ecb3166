#pragma once

#include <memory>
#include <string>

#include "common/os/descriptor.h"

namespace sil::service {

// A gRPC server that knows nothing of the agent. It ends every call with PERMISSION_DENIED, so that
// a client that is not let in learns why.
class Refusal {
 public:
  explicit Refusal(std::string reason);
  ~Refusal();

  // `connection` must not block. It is closed after some seconds.
  void take(os::Descriptor connection);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sil::service
