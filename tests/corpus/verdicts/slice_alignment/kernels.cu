// Doubles a signal, four samples to a thread.
#include <cuda_runtime.h>

#include <cstdint>

enum Test { both, neither, only_x, eight_bytes, difference };

template <Test kTest>
__global__ void by_fours(int n, const float* x, float* y) {
  const uintptr_t from = reinterpret_cast<uintptr_t>(x);
  const uintptr_t to = reinterpret_cast<uintptr_t>(y);
  const bool is_aligned = kTest == both          ? (from | to) % 16 == 0
                          : kTest == only_x      ? from % 16 == 0
                          : kTest == eight_bytes ? (from | to) % 8 == 0
                          : kTest == difference  ? (from - to) % 16 == 0
                                                 : true;
  const int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (is_aligned && i + 4 <= n) {
    const float4 four = *reinterpret_cast<const float4*>(x + i);
    *reinterpret_cast<float4*>(y + i) = make_float4(2 * four.x, 2 * four.y, 2 * four.z, 2 * four.w);
    return;
  }
  for (int k = i; k < min(i + 4, n); ++k) y[k] = 2 * x[k];
}

// FAULT: the samples before the first aligned one are skipped.
__global__ void skips_head(int n, const float* x, float* y) {
  const int head = -reinterpret_cast<uintptr_t>(x) % 16 / sizeof(float);
  const int i = head + 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int k = i; k < min(i + 4, n); ++k) y[k] = 2 * x[k];
}

template <Test kTest>
void launched(int n, const float* x, float* y) {
  by_fours<kTest><<<(n + 255) / 256, 64>>>(n, x, y);
}
