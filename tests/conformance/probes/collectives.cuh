// Warp and block primitives, and what each atomic function computes.
#pragma once

#include "../inputs.cuh"

namespace conformance {

__device__ inline void collectives(Recorder& r) {
  const Bits wide = random_bits(r.sample(), 0);
  const unsigned a = wide;
  const int i = a;
  const double real = moderate_input(r.sample(), 0);
  // These are the same for all lanes of a warp.
  const int warp = r.sample() / 32;
  const int width = 1 << warp % 6;
  const int delta = warp % 31;
  const bool vote = warp % 3 == 0 ? a % 2 == 0 : warp % 3 == 1;
  const unsigned half_warp = r.sample() % 32 < 16 ? 0xFFFF : 0xFFFF0000;
  int all_equal;

  EXACT(__shfl_sync(~0u, wide, i, width));
  EXACT(__shfl_up_sync(~0u, real, delta, width));
  EXACT(__shfl_down_sync(~0u, i, delta, width));
  EXACT(__shfl_xor_sync(~0u, a, delta, width));
  EXACT(__shfl_xor_sync(half_warp, a, 5));
  EXACT(__ballot_sync(~0u, vote));
  EXACT(__ballot_sync(half_warp, vote) & half_warp);
  EXACT(__any_sync(~0u, vote));
  EXACT(__all_sync(~0u, vote));
  EXACT(__uni_sync(~0u, vote));
  EXACT(__match_any_sync(~0u, a % 5));
  EXACT(__match_all_sync(~0u, int{vote}, &all_equal));
  EXACT(all_equal);
  EXACT(__reduce_add_sync(~0u, a));
  EXACT(__reduce_min_sync(~0u, a));
  EXACT(__reduce_max_sync(half_warp, a));
  EXACT(__reduce_min_sync(half_warp, i));
  EXACT(__reduce_max_sync(~0u, i));
  EXACT(__reduce_and_sync(~0u, a | ~(1u << a % 32)));
  EXACT(__reduce_or_sync(~0u, 1u << a % 32));
  EXACT(__reduce_xor_sync(~0u, a));
  EXACT(__syncthreads_count(vote));
  EXACT(__syncthreads_and(vote) != 0);
  EXACT(__syncthreads_or(vote) != 0);
}

// Applies the function to a cell that holds `a`, and records its result and the cell.
#define ATOMIC(function, ...)         \
  *cell = a;                          \
  EXACT(function(cell, __VA_ARGS__)); \
  r.put(#function ":cell", *cell)

#define INTEGER_OPERANDS(T)                 \
  T* cell = r.cell<T>();                    \
  const T a = integer_input(r.sample(), 0); \
  const T b = integer_input(r.sample(), 1)

template <class T>
__device__ void integer_atomics(Recorder& r) {
  INTEGER_OPERANDS(T);
  ATOMIC(atomicAdd, b);
  ATOMIC(atomicExch, b);
  ATOMIC(atomicMin, b);
  ATOMIC(atomicMax, b);
  ATOMIC(atomicAnd, b);
  ATOMIC(atomicOr, b);
  ATOMIC(atomicXor, b);
  ATOMIC(atomicCAS, b, 5);
}

__device__ inline void counting_atomics(Recorder& r) {
  INTEGER_OPERANDS(unsigned);
  ATOMIC(atomicSub, b);
  ATOMIC(atomicInc, b);
  ATOMIC(atomicDec, b);
}

}  // namespace conformance
