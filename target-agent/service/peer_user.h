#pragma once

#include <sys/types.h>

#include <optional>

#include "common/os/descriptor.h"

namespace sil::service {

// Who made the other end of a unix or loopback TCP connection, as the kernel has recorded it.
// Nothing if that is not certain, as when the other end has been closed.
std::optional<uid_t> peer_user_of(const os::Descriptor& connection);

}  // namespace sil::service
