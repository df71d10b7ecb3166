// Every kernel copies x to y, in blocks of 64 threads. The faulty ones may get the numbers right.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define INDEX (blockIdx.x * 64 + threadIdx.x)

// Reads what another thread stores, and uses it in a way that no value can spoil.
template <int kDistance, class Wait>
__device__ void peek(const int* x, int* y, Wait wait) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[INDEX] & 1;
  wait();
  y[INDEX] = tile[threadIdx.x ^ kDistance] == 123456789 ? 0 : x[INDEX];
}
__global__ void warps_with_barrier(int n, const int* x, int* y) { peek<32>(x, y, [] { __syncthreads(); }); }
__global__ void warps_with_syncwarp(int n, const int* x, int* y) { peek<32>(x, y, [] { __syncwarp(); }); }
__global__ void lanes_with_syncwarp(int n, const int* x, int* y) { peek<1>(x, y, [] { __syncwarp(); }); }
__global__ void lanes_in_lockstep(int n, const int* x, int* y) { peek<1>(x, y, [] {}); }

__device__ void sync_eight() { cg::tiled_partition<8>(cg::this_thread_block()).sync(); }
__global__ void within_tile(int n, const int* x, int* y) { peek<4>(x, y, [] { sync_eight(); }); }
__global__ void across_tiles(int n, const int* x, int* y) { peek<8>(x, y, [] { sync_eight(); }); }

template <bool kWaits>
__device__ void reuse(const int* x, int* y) {
  __shared__ int tile[64];
  int value = x[INDEX];
  for (int round = 0; round < 2; ++round) {
    tile[threadIdx.x] = (value & 1) + 2 * round;
    __syncthreads();
    if (tile[63 - threadIdx.x] == 123456789) value = 0;
    if (kWaits) __syncthreads();
  }
  y[INDEX] = value;
}
__global__ void tile_reused_later(int n, const int* x, int* y) { reuse<true>(x, y); }
__global__ void tile_reused_early(int n, const int* x, int* y) { reuse<false>(x, y); }

__device__ int last_seen;
__global__ void same_value(int n, const int* x, int* y) {
  last_seen = n;
  y[INDEX] = x[INDEX];
}
__global__ void different_values(int n, const int* x, int* y) {
  if (threadIdx.x == 0) last_seen = blockIdx.x;
  y[INDEX] = x[INDEX];
}

__global__ void neighbouring_bytes(int n, const int* x, int* y) {
  __shared__ int words[16];
  if (threadIdx.x < 16) words[threadIdx.x] = 0;
  __syncthreads();
  reinterpret_cast<unsigned char*>(words)[threadIdx.x] = 1;
  __syncthreads();
  y[INDEX] = words[threadIdx.x / 4] == 0x01010101 ? x[INDEX] : 0;
}
