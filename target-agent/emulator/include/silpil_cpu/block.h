// Block barriers, clocks and traps.
#pragma once

#include "hooks.h"
#include "warp.h"

inline void __syncthreads(SILPIL_SITE) { silpil_cpu::block_barrier(false, site); }
inline int __syncthreads_count(int vote, SILPIL_SITE) {
  return static_cast<int>(silpil_cpu::block_barrier(vote != 0, site).in_favour);
}
inline int __syncthreads_or(int vote, SILPIL_SITE) { return __syncthreads_count(vote, site) != 0; }
inline int __syncthreads_and(int vote, SILPIL_SITE) {
  const silpil_cpu::BarrierVotes votes = silpil_cpu::block_barrier(vote != 0, site);
  return votes.in_favour == votes.arrived;
}

inline void __nanosleep(unsigned /*nanoseconds*/) { silpil_cpu::pause(); }
inline long long clock64() { return silpil_cpu::clock_ticks(); }

[[noreturn]] inline void __trap(SILPIL_SITE) { silpil_cpu::trap(site); }
[[noreturn]] inline void __brkpt(SILPIL_SITE) { silpil_cpu::trap(site); }

inline void __builtin_assume(bool /*fact*/) {}
inline void __assume(bool /*fact*/) {}
