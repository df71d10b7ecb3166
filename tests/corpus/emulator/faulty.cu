// Each scenario fails, or can't be run, in its own way.
#include "check.h"

__global__ void split_waits() {
  if (threadIdx.x < 16) __syncthreads();
  else __syncwarp();
}
void deadlock() { split_waits<<<1, 32>>>(); }

__global__ void narrow_mask() { __syncwarp(0xffff); }
void lane_outside_mask() { narrow_mask<<<1, 32>>>(); }

__global__ void __launch_bounds__(64) nothing() {}
void block_too_large() { nothing<<<1, 1025>>>(); }
void empty_grid() { nothing<<<0, 1>>>(); }
void beyond_launch_bounds() { nothing<<<1, 65>>>(); }
void too_much_shared() { nothing<<<1, 1, 49153>>>(); }

__global__ void insist() { assert(threadIdx.x != 3); }
void failed_assert() { insist<<<1, 8>>>(); }

void swallowed_error() {
  int host[2] = {};
  cudaMemcpy(zeros(1), host, sizeof host, cudaMemcpyHostToDevice);
  cudaGetLastError();
}
void exit_after_error() {
  if (cudaSetDevice(7) != cudaSuccess) exit(1);
}
void double_free() {
  int* v = zeros(1);
  cudaFree(v);
  cudaFree(v);
}

void write_past_buffer() { store<<<1, 5>>>(zeros(4), 1); }
void write_far_past_buffer() { store<<<1, 1>>>(zeros(4) + 5000, 1); }
__global__ void overfill() {
  __shared__ int tile[8];
  tile[threadIdx.x] = 1;
}
void write_past_shared() { overfill<<<1, 9>>>(); }

__global__ void lane_by_ptx(unsigned* lane) { asm volatile("mov.u32 %0, %%laneid;" : "=r"(*lane)); }
void inline_ptx() { lane_by_ptx<<<1, 1>>>(zeros<unsigned>(1)); }

__global__ void sample(float* out, cudaTextureObject_t image) { *out = tex2D<float>(image, 0.f, 0.f); }
void texture_fetch() { sample<<<1, 1>>>(zeros<float>(1), 0); }

__global__ void parent() { nothing<<<1, 1>>>(); }
void dynamic_parallelism() { parent<<<1, 1>>>(); }

__global__ void increment(int* count) { ++*count; }
void lost_update() { increment<<<1, 2>>>(zeros(1)); }
// Its correct twin.
__global__ void increment_atomically(int* count) { atomicAdd(count, 1); }
void counted_update() { increment_atomically<<<2, 64>>>(zeros(1)); }
