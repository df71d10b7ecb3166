#include <gain.h>

static_assert(sizeof(LABEL) == sizeof("a, b"), "quotes are kept");

__global__ void gain_kernel(int n, const float* x, float* y) {
  const auto gained = [] __device__(float each) { return GAIN * each; };
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = gained(x[i]);
}

void dsp::amplify(int n, const float* x, float* y) { gain_kernel<<<blocks_for(n), kThreads>>>(n, x, y); }
