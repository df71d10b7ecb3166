// Rounding in a chosen direction, and the GPU's conversion of reals to integers.
#pragma once

#include <fenv.h>

// Calls `apply(suffix, direction, ...)` for each of CUDA's four rounding suffixes.
#define SILPIL_EACH_ROUNDING(apply, ...)                                     \
  apply(rn, FE_TONEAREST, __VA_ARGS__) apply(rz, FE_TOWARDZERO, __VA_ARGS__) \
      apply(ru, FE_UPWARD, __VA_ARGS__) apply(rd, FE_DOWNWARD, __VA_ARGS__)

namespace silpil_math {

// Hides a value from the optimiser, so that arithmetic on it is not folded, fused into a
// multiply-add, or moved across a change of the rounding direction.
template <class T>
inline T pinned(T value) {
  __asm__ __volatile__("" : "+r"(value));
  return value;
}

// Arithmetic on pinned values rounds in `kDirection` while this lives.
template <int kDirection>
struct RoundingScope {
  RoundingScope() {
    if (kDirection != FE_TONEAREST) fesetround(kDirection);
  }
  ~RoundingScope() {
    if (kDirection != FE_TONEAREST) fesetround(FE_TONEAREST);
  }
};

inline double whole(double x, int direction) {
  switch (direction) {
    case FE_TONEAREST: return __builtin_rint(x);
    case FE_UPWARD: return __builtin_ceil(x);
    case FE_DOWNWARD: return __builtin_floor(x);
    default: return __builtin_trunc(x);
  }
}

// Saturates. NaN gives 0, or only the top bit where either type has 64 bits.
template <class Integer, class Real>
inline Integer to_integer(Real x, int direction) {
  constexpr bool kSigned = static_cast<Integer>(-1) < 1;
  constexpr unsigned long long kTopBit = 1ULL << (8 * sizeof(Integer) - 1);
  constexpr Integer kLowest = static_cast<Integer>(kSigned ? kTopBit : 0);
  constexpr Integer kHighest = static_cast<Integer>(~kLowest);
  if (__builtin_isnan(x)) {
    return static_cast<Integer>(sizeof(Integer) == 8 || sizeof(Real) == 8 ? kTopBit : 0);
  }
  const double rounded = whole(x, direction);
  if (rounded <= static_cast<double>(kLowest)) return kLowest;
  if (rounded >= static_cast<double>(kHighest)) return kHighest;
  return static_cast<Integer>(rounded);
}

}  // namespace silpil_math
