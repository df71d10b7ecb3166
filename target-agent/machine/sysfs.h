#pragma once

#include "proto/sil/agent.pb.h"

namespace sil::machine {

// The model and the CPU's clock of any machine, and all that a Jetson tells of its GPU.
v1::Conditions conditions_from_sysfs();

}  // namespace sil::machine
