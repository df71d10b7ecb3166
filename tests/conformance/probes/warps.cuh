// Warp functions, barriers and fences.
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
  EXACT(__reduce_add_sync(half_warp, i));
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

template <class T>
__device__ void typed_warp_functions(Recorder& r) {
  const T value = static_cast<T>(random_bits(r.sample(), 0));
  const int warp = r.sample() / 32;
  const T few = static_cast<T>(random_bits(r.sample(), 1) % (1 + warp % 4) << (8 * sizeof(T) - 3));
  const int width = 1 << warp % 6;
  const int lane = static_cast<int>(random_bits(r.sample(), 2) % 128) - 64;
  const unsigned delta = warp % 31;
  int all_equal = 0;

  EXACT(__shfl_sync(~0u, value, lane));
  EXACT(__shfl_sync(~0u, value, lane, width));
  EXACT(__shfl_up_sync(~0u, value, delta));
  EXACT(__shfl_up_sync(~0u, value, delta, width));
  EXACT(__shfl_down_sync(~0u, value, delta));
  EXACT(__shfl_down_sync(~0u, value, delta, width));
  EXACT(__shfl_xor_sync(~0u, value, delta));
  EXACT(__shfl_xor_sync(~0u, value, delta, width));
  EXACT(__match_any_sync(~0u, few));
  EXACT(__match_all_sync(~0u, few, &all_equal));
  EXACT(all_equal);
}

// Each warp is split in two by a random mask, and both parts call at once.
__device__ inline void scattered_masks(Recorder& r) {
  const int lane = r.sample() % 32;
  const unsigned chosen = random_bits(r.sample() / 32, 3);
  const unsigned mask = (chosen >> lane & 1) != 0 ? chosen : ~chosen;
  const unsigned a = random_bits(r.sample(), 0);
  const int vote = r.sample() / 32 % 2 == 0 ? a % 8 : mask == chosen;
  int all_equal = 0;

  EXACT(__shfl_sync(mask, a, __ffs(mask) - 1));
  EXACT(__ballot_sync(mask, vote) & mask);
  EXACT(__any_sync(mask, vote));
  EXACT(__all_sync(mask, vote));
  EXACT(__uni_sync(mask, vote));
  EXACT(__match_any_sync(mask, vote));
  EXACT(__match_all_sync(mask, vote, &all_equal));
  EXACT(all_equal);
  EXACT(__reduce_add_sync(mask, a));
  EXACT(__reduce_xor_sync(mask, a));
  // Which other lanes are active is the scheduler's choice.
  EXACT(__activemask() >> lane & 1);
}

// Records what the thread `partner` of this block wrote before the barrier.
#define EXCHANGE(partner, ...)                    \
  slots[threadIdx.x] = mixed(slots[threadIdx.x]); \
  __VA_ARGS__;                                    \
  r.put(#__VA_ARGS__, slots[partner]);            \
  __syncthreads()

__device__ inline void barriers(Recorder& r) {
  __shared__ Bits slots[kBlock];
  slots[threadIdx.x] = r.sample();
  const int vote = blockIdx.x % 3 == 0 ? r.sample() % 5 : blockIdx.x % 3 == 1 ? -2 : 0;

  EXCHANGE(threadIdx.x ^ 63, __syncthreads());
  EXCHANGE(threadIdx.x ^ 31, __syncwarp());
  EXCHANGE(threadIdx.x ^ 2, __syncwarp(0x55555555u << threadIdx.x % 2));
  EXCHANGE(threadIdx.x ^ 33, __syncthreads_count(vote));
  EXCHANGE(threadIdx.x ^ 34, __syncthreads_and(vote));
  EXCHANGE(threadIdx.x ^ 35, __syncthreads_or(vote));
  r.put("count", __syncthreads_count(vote));
  r.put("and", __syncthreads_and(vote) != 0);
  r.put("or", __syncthreads_or(vote) != 0);
}

// The first warp of a block hands a message to the second, through a flag.
template <class Fence>
__device__ Bits handed_over(const Recorder& r, Fence fence) {
  __shared__ int flags[32];
  int* flag = &flags[threadIdx.x % 32];
  const bool sends = threadIdx.x < 32;
  Bits* message = r.cell<Bits>() - (sends ? 0 : 32);
  __syncthreads();
  if (sends) *flag = *message = 0;
  __syncthreads();
  if (sends) {
    *message = random_bits(r.sample(), 0);
    fence();
    atomicExch(flag, 1);
    return 0;
  }
  while (atomicAdd(flag, 0) == 0) __nanosleep(20);
  fence();
  return *message;
}

__device__ inline void fences(Recorder& r) {
  EXACT(handed_over(r, [] { __threadfence_block(); }));
  EXACT(handed_over(r, [] { __threadfence(); }));
  EXACT(handed_over(r, [] { __threadfence_system(); }));
  const long long before = clock64();
  EXACT((__nanosleep(100), clock64() > before));
}

// Runs in blocks of 60 threads in three dimensions, so the second warp is not full.
__device__ inline void geometry(Recorder& r) {
  const int rank = r.sample() % 60;
  const unsigned present = rank < 32 ? ~0u : ~0u >> 4;
  const auto packed = [](dim3 index) { return index.x | index.y << 8 | index.z << 16; };

  EXACT(packed(threadIdx));
  EXACT(packed(blockIdx));
  EXACT(packed(blockDim));
  EXACT(packed(gridDim));
  EXACT(warpSize);
  EXACT(__shfl_sync(present, packed(threadIdx), 27));
  EXACT(__ballot_sync(present, threadIdx.y == 2));
  EXACT(__ballot_sync(~0u, 1));
  EXACT(__all_sync(~0u, 1));
  EXACT(__reduce_add_sync(present, rank));
  EXACT(__syncthreads_count(threadIdx.z != 1));
  EXACT(__syncthreads_and(1) != 0);
}

}  // namespace conformance
