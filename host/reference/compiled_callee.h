#pragma once

#include "host/reference/callee.h"
#include "host/target/executor.h"

namespace sil::reference {

// A C or C++ function, in a worker of its own.
std::unique_ptr<Callee> open_compiled(const suite::Test& test, suite::Purpose purpose,
                                      target::AgentClient& agent, const target::Open& open,
                                      os::SharedArena& arena);

}  // namespace sil::reference
