#pragma once

#include "common/os/descriptor.h"

// TCP on loopback.
namespace sil::testing {

struct Listener {
  // On a port that was free.
  Listener();
  os::Descriptor socket;
  int port = 0;
};

// Invalid if nothing listens there.
os::Descriptor connect_to(int port);

}  // namespace sil::testing
