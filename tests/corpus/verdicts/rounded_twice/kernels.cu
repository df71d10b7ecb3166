#include <cuda_fp16.h>

// 0 and 1 are right. 2 truncates, and 3 has a gain that is off by a third of a roundoff.
template <int kForm>
__global__ void gate(int n, const half* x, const half* w, const half* b, half* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float exact = (__half2float(x[i]) * __half2float(w[i])) * __half2float(b[i]);
  if (kForm == 0) y[i] = __float2half(exact);
  if (kForm == 1) y[i] = __hmul(__hmul(x[i], w[i]), b[i]);
  if (kForm == 2) y[i] = __float2half_rz(exact);
  if (kForm == 3) y[i] = __float2half(exact * 1.00016f);
}

// The scale is rounded to half, as in many networks. 1 divides by one term too few.
template <int kForm>
__global__ void normalise(int cols, const half* x, half* y) {
  x += blockIdx.x * cols;
  float squares = 0;
  for (int i = 0; i < cols; ++i) squares += __half2float(x[i]) * __half2float(x[i]);
  const half scale = __float2half(rsqrtf(squares / (cols - kForm) + 1e-3f));
  for (int i = threadIdx.x; i < cols; i += blockDim.x) y[blockIdx.x * cols + i] = __hmul(x[i], scale);
}

__global__ void dot_in_half(int cols, const half* x, const half* w, half* y) {
  half sum = __float2half(0);
  for (int i = 0; i < cols; ++i) sum = __hadd(sum, __hmul(x[blockIdx.x * cols + i], w[i]));
  y[blockIdx.x] = sum;
}

// Its errors are no larger than those of a few roundings.
__global__ void dot_rounded_midway(int cols, const half* x, const half* w, half* y) {
  float sum = 0;
  for (int i = 0; i < cols; ++i) {
    sum += __half2float(x[blockIdx.x * cols + i]) * __half2float(w[i]);
    if (i % 32 == 0) sum = __half2float(__float2half(sum));
  }
  y[blockIdx.x] = __float2half(sum);
}

// A float mean, and then a gain and a bias in half.
__global__ void centre(int cols, const half* x, const half* w, const half* b, half* y) {
  x += blockIdx.x * cols;
  float mean = 0;
  for (int i = 0; i < cols; ++i) mean += __half2float(x[i]) / cols;
  for (int i = threadIdx.x; i < cols; i += blockDim.x)
    y[blockIdx.x * cols + i] = __hadd(__hmul(__float2half(__half2float(x[i]) - mean), w[i]), b[i]);
}
