#pragma once

#include <cstdint>

#include "target-agent/emulator/schedule/block.h"

namespace sil::emulator {

// Gives each thread of `group` the result of the warp collective that they all wait in. `lanes`
// points to the warp's first thread. A shuffle from outside the group gives `undefined`.
void combine_lanes(Thread* lanes, Lanes group, std::uint64_t undefined);

}  // namespace sil::emulator
