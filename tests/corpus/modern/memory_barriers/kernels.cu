// Each block adds up two tiles of 64 numbers, back to front.
#include <cuda_pipeline.h>

#include <cuda/barrier>

enum Fault { kNone, kNoWait, kOnlyArrives, kNoSecondWait };
using Barrier = cuda::barrier<cuda::thread_scope_block>;

template <bool kIsAsync, Fault kFault>
__global__ void flip_and_add(int, const float* x, float* y) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier barrier;
  __shared__ float tile[64];
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, 64);
  __syncthreads();
  float sum = 0;
  for (int round = 0; round < 2; ++round) {
    const float* from = x + (2 * blockIdx.x + round) * 64 + t;
    if (kIsAsync) {
      cuda::memcpy_async(tile + t, from, cuda::aligned_size_t<4>(4), barrier);
    } else {
      tile[t] = *from;
    }
    if (kFault == kNoWait) {
      __syncthreads();
    } else if (kFault == kOnlyArrives) {
      static_cast<void>(barrier.arrive());
      if (kIsAsync) __syncthreads();
    } else {
      barrier.arrive_and_wait();
    }
    sum += tile[63 - t];
    if (kFault == kNone) barrier.arrive_and_wait();
    if (kFault == kNoWait || kFault == kOnlyArrives) __syncthreads();
  }
  y[blockIdx.x * 64 + t] = sum;
}

// The first warp copies and ends. The second waits for it.
__global__ void with_producer(int, const float* x, float* y) {
  __shared__ Barrier barrier;
  __shared__ float tiles[128];
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, 64);
  __syncthreads();
  if (t < 32) {
    cuda::memcpy_async(tiles + 4 * t, x + 128 * blockIdx.x + 4 * t, cuda::aligned_size_t<4>(16),
                       barrier);
    static_cast<void>(barrier.arrive());
    return;
  }
  barrier.arrive_and_wait();
  for (int i = t - 32; i < 64; i += 32) y[blockIdx.x * 64 + i] = tiles[63 - i] + tiles[127 - i];
}

template <bool kWaitsFirst>
__global__ void from_own_copy(int, const float* x, float* y) {
  __shared__ float tile[64];
  const int t = threadIdx.x;
  const float* from = x + 128 * blockIdx.x + 63 - t;
  __pipeline_memcpy_async(tile + t, from, 4);
  __pipeline_commit();
  if (kWaitsFirst) __pipeline_wait_prior(0);
  y[blockIdx.x * 64 + t] = tile[t] + from[64];
  __pipeline_wait_prior(0);
}
