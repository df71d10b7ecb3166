#pragma once

#include <optional>

#include "common/os/resource_limits.h"

namespace sil::os {

// The lowest memory limit among this process's control group and its ancestors, in version 2 or 1.
// Slurm and systemd put theirs on a group above the one that a process is in.
std::optional<Limit> read_group_memory_limit();

}  // namespace sil::os
