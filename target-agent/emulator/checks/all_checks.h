#pragma once

#include "target-agent/emulator/checks/alignment.h"
#include "target-agent/emulator/checks/barriers.h"
#include "target-agent/emulator/checks/bounds.h"
#include "target-agent/emulator/checks/check_list.h"
#include "target-agent/emulator/checks/host_pointers.h"
#include "target-agent/emulator/checks/lane_masks.h"
#include "target-agent/emulator/checks/races.h"
#include "target-agent/emulator/checks/uninitialized.h"

namespace sil::emulator {

// Where one event shows several faults, they are reported in this order.
using AllChecks = CheckList<BoundsCheck, AlignmentCheck, UninitializedCheck, RaceCheck,
                            BarrierCheck, LaneMaskCheck, HostPointerCheck>;

}  // namespace sil::emulator
