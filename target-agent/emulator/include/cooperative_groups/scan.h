#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class T, class Operator = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operator combine = {}, SILPIL_SITE) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const T before = group.shfl_up(value, delta, site);
    if (group.thread_rank() >= delta) value = combine(before, value);
  }
  return value;
}

template <class T, class Operator = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operator combine = {}, SILPIL_SITE) {
  const T before = group.shfl_up(inclusive_scan(group, value, combine, site), 1, site);
  return group.thread_rank() == 0 ? T{} : before;
}

}  // namespace cooperative_groups
