// The sum of an array: shuffles within a warp, shared memory within a block, and an atomic
// between blocks.
#include <cuda_runtime.h>

// Lane 0 gets the sum. All 32 lanes must call it.
__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffff, value, offset);
  }
  return value;
}

// Adds the sum of x to *total. Any grid will do.
template <int kBlock>
__global__ void accumulate(const float* x, int n, float* total) {
  constexpr int kWarps = kBlock / 32;
  __shared__ float warp_sums[kWarps];

  float sum = 0;
  for (int i = blockIdx.x * kBlock + threadIdx.x; i < n; i += gridDim.x * kBlock) sum += x[i];

  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();

  // sil: no-mutate(< to <=, 32 to 33): the sum of a second warp goes unused.
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < kWarps ? warp_sums[threadIdx.x] : 0.0f);
    if (threadIdx.x == 0) atomicAdd(total, sum);
  }
}

// The same as a small library, which allocates once and then takes device pointers.
static float* device_total = nullptr;

void sum_initialize() { cudaMalloc(&device_total, sizeof(float)); }

void sum_terminate() { cudaFree(device_total); }

float sum(const float* device_x, int n) {
  cudaMemset(device_total, 0, sizeof(float));
  accumulate<256><<<8, 256>>>(device_x, n, device_total);
  float total;
  cudaMemcpy(&total, device_total, sizeof(float), cudaMemcpyDeviceToHost);
  return total;
}
