#pragma once

#include <optional>
#include <string>

#include "common/os/descriptor.h"
#include "target-agent/service/settings.h"

// The three ways that an agent is reached. Each returns when it is time to end, at the latest once
// `stop` can be read.
namespace sil::service {

// For a client on this machine, over an inherited socket. It ends when its input closes.
void serve_privately(const Settings& settings, os::Descriptor connection,
                     const os::Descriptor& stop);

// For the one client at the other end of standard input and output, as under ssh. It ends when
// that closes them or stops answering. After its greeting, its output is in the frames of
// os/relay.h.
void serve_on_stdio(const Settings& settings, const os::Descriptor& stop);

// For any number of clients. `tls_folder` may be empty.
void serve_standing(const Settings& settings, const std::string& address,
                    const std::string& tls_folder, const os::Descriptor& stop);

}  // namespace sil::service
