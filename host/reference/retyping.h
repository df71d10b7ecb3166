#pragma once

#include "host/code/build.h"
#include "host/reference/callee.h"
#include "host/target/agent_client.h"

namespace sil::reference {

// Builds a compiled reference again with other floating-point types, once that is asked for. All
// but `build` must outlive what it returns.
Callee::Retyper retyper_for(const suite::Test& test, code::Build build, target::AgentClient& agent,
                            os::SharedArena& arena);

}  // namespace sil::reference
