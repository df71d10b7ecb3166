// Warp shuffles, votes, matches and reductions.
#pragma once

#include "hooks.h"
#include "qualifiers.h"

// The last parameter of a function whose faults name the caller's line.
#define SILPIL_SITE ::silpil_cpu::Site site = ::silpil_cpu::here()

namespace silpil_cpu {

template <class T>
unsigned long long bits_of_lane(T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T shuffle(unsigned mask, T value, unsigned source, Site site) {
  const unsigned long long bits =
      warp_collective(WarpOperation::kShuffle, mask, bits_of_lane(value), source, site);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// The lane that each kind of shuffle reads, where the warp is cut into segments of `width`.
inline unsigned lane_at(int index, int width) {
  return (lane_index() & -width) | (index & (width - 1));
}
inline unsigned lane_below(unsigned delta, int width) {
  const unsigned lane = lane_index();
  return (lane & (width - 1)) >= delta % 32 ? lane - delta % 32 : lane;
}
inline unsigned lane_above(unsigned delta, int width) {
  const unsigned lane = lane_index();
  return lane + delta % 32 <= (lane | (width - 1)) ? lane + delta % 32 : lane;
}
inline unsigned lane_across(int flipped, int width) {
  const unsigned lane = lane_index();
  const unsigned source = lane ^ (flipped & 31);
  return source <= (lane | (width - 1)) ? source : lane;
}

inline unsigned combine(WarpOperation operation, unsigned mask, unsigned long long value,
                        Site site) {
  return static_cast<unsigned>(warp_collective(operation, mask, value, 0, site));
}

}  // namespace silpil_cpu

#define SILPIL_COMBINE(operation, value) \
  silpil_cpu::combine(silpil_cpu::WarpOperation::operation, mask, value, site)

#define SILPIL_WARP_FUNCTIONS(T)                                                                   \
  inline T __shfl_sync(unsigned mask, T value, int lane, int width = 32, SILPIL_SITE) {            \
    return silpil_cpu::shuffle(mask, value, silpil_cpu::lane_at(lane, width), site);               \
  }                                                                                                \
  inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32, SILPIL_SITE) {   \
    return silpil_cpu::shuffle(mask, value, silpil_cpu::lane_below(delta, width), site);           \
  }                                                                                                \
  inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32, SILPIL_SITE) { \
    return silpil_cpu::shuffle(mask, value, silpil_cpu::lane_above(delta, width), site);           \
  }                                                                                                \
  inline T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32, SILPIL_SITE) {     \
    return silpil_cpu::shuffle(mask, value, silpil_cpu::lane_across(flipped, width), site);        \
  }                                                                                                \
  inline unsigned __match_any_sync(unsigned mask, T value, SILPIL_SITE) {                          \
    return SILPIL_COMBINE(kMatchAny, silpil_cpu::bits_of_lane(value));                             \
  }                                                                                                \
  inline unsigned __match_all_sync(unsigned mask, T value, int* all_equal, SILPIL_SITE) {          \
    const unsigned lanes = SILPIL_COMBINE(kMatchAll, silpil_cpu::bits_of_lane(value));             \
    *all_equal = lanes != 0;                                                                       \
    return lanes;                                                                                  \
  }
SILPIL_WARP_FUNCTIONS(int)
SILPIL_WARP_FUNCTIONS(unsigned)
SILPIL_WARP_FUNCTIONS(long)
SILPIL_WARP_FUNCTIONS(unsigned long)
SILPIL_WARP_FUNCTIONS(long long)
SILPIL_WARP_FUNCTIONS(unsigned long long)
SILPIL_WARP_FUNCTIONS(float)
SILPIL_WARP_FUNCTIONS(double)
#undef SILPIL_WARP_FUNCTIONS

#define SILPIL_WARP_REDUCTION(name, T, operation)            \
  inline T name(unsigned mask, T value, SILPIL_SITE) {       \
    return static_cast<T>(SILPIL_COMBINE(operation, value)); \
  }
SILPIL_WARP_REDUCTION(__reduce_add_sync, int, kAdd)
SILPIL_WARP_REDUCTION(__reduce_min_sync, int, kMin)
SILPIL_WARP_REDUCTION(__reduce_max_sync, int, kMax)
SILPIL_WARP_REDUCTION(__reduce_add_sync, unsigned, kAdd)
SILPIL_WARP_REDUCTION(__reduce_min_sync, unsigned, kMin)
SILPIL_WARP_REDUCTION(__reduce_max_sync, unsigned, kMax)
SILPIL_WARP_REDUCTION(__reduce_and_sync, unsigned, kAnd)
SILPIL_WARP_REDUCTION(__reduce_or_sync, unsigned, kOr)
SILPIL_WARP_REDUCTION(__reduce_xor_sync, unsigned, kXor)
#undef SILPIL_WARP_REDUCTION

inline void __syncwarp(unsigned mask = 0xffffffffU, SILPIL_SITE) { SILPIL_COMBINE(kSync, 0); }
inline unsigned __activemask(SILPIL_SITE) { return silpil_cpu::converged_lanes(site); }
inline unsigned __ballot_sync(unsigned mask, int vote, SILPIL_SITE) {
  return SILPIL_COMBINE(kBallot, vote != 0);
}
inline int __any_sync(unsigned mask, int vote, SILPIL_SITE) {
  return __ballot_sync(mask, vote, site) != 0;
}
inline int __all_sync(unsigned mask, int vote, SILPIL_SITE) {
  return static_cast<int>(SILPIL_COMBINE(kAll, vote != 0));
}
inline int __uni_sync(unsigned mask, int vote, SILPIL_SITE) {
  return SILPIL_COMBINE(kMatchAll, vote != 0) != 0;
}

#undef SILPIL_COMBINE
