#include "gain.h"

__global__ void amplify(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = kGain<float> * x[i];
}

__global__ void offset(unsigned long long by, double half, unsigned long long* y, double* z) {
  y[threadIdx.x] += by;
  *z = half;
}

int amplify_on(int n, const float* x, float* y, cudaStream_t stream) {
  amplify<<<1, n, 0, stream>>>(n, x, y);
  return n;
}
