// y = a * x + y, in float and in half precision.
#include <cuda_fp16.h>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

// Each thread takes two elements at once, so n must be even.
__global__ void haxpy(int n, half a, const half* x, half* y) {
  const int pair = blockIdx.x * blockDim.x + threadIdx.x;
  const half2* x2 = reinterpret_cast<const half2*>(x);
  half2* y2 = reinterpret_cast<half2*>(y);
  if (pair < n / 2) y2[pair] = __hfma2(__half2half2(a), x2[pair], y2[pair]);
}
