#pragma once

#include "proto/sil/run.pb.h"

namespace sil::wire {

// The byte in a run's memory that is no output; see Run.poison.
inline unsigned leftover_poison(std::uint8_t poison) {
  return poison == 0x00 || poison == 0xFF ? poison : poison ^ 0x02U;
}

inline unsigned leftover_poison(const v1::Run& run) { return leftover_poison(run.poison() % 256); }

}  // namespace sil::wire
