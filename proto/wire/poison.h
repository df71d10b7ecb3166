#pragma once

#include "proto/sil/run.pb.h"

namespace sil::wire {

// The byte in a run's memory that is no output; see Run.poison.
inline unsigned leftover_poison(const v1::Run& run) {
  const unsigned poison = run.poison() % 256;
  return poison == 0x00 || poison == 0xFF ? poison : poison ^ 0x02U;
}

}  // namespace sil::wire
