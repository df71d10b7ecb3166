#pragma once

#include <string>

#include "common/os/dependencies.h"
#include "host/code/build.h"
#include "proto/sil/agent.pb.h"

// Builds in the terms of the protocol.
namespace sil::target {

// Its functions are the build's exports, in order.
v1::BuildRequest request_for(const code::Build& build);

// Of all that an agent is told about it.
std::string digest_of_build(const code::Build& build);

// What a build really read, as a private agent or AgentClient gives it.
os::Dependencies files_read_by(const v1::BuildResponse& built);

}  // namespace sil::target
