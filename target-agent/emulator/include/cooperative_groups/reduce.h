#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class T, class Operator>
T reduce(const coalesced_group& group, T value, Operator combine, SILPIL_SITE) {
  for (unsigned delta = 16; delta != 0; delta /= 2) {
    if (delta >= group.size()) continue;
    const T above = group.shfl_down(value, delta, site);
    if (group.thread_rank() + delta < group.size()) value = combine(value, above);
  }
  return group.shfl(value, 0, site);
}

}  // namespace cooperative_groups
