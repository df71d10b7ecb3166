#pragma once

#include "host/result/checkup.h"
#include "host/target/agent_client.h"

// What is installed on an agent's machine, as results name it. The calls throw TargetLost.
namespace sil::target {

// Fills in `on_target` and `properties`.
Checkup inspect(AgentClient& agent);

// Leaves out the GPU and its libraries.
std::vector<Checkup::Item> inspect_host_tools(AgentClient& agent);

// The tools of compute-sanitizer.
std::vector<std::string> sanitizer_names();

}  // namespace sil::target
