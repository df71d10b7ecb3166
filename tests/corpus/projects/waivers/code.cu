// Line 8 reads what a neighbour writes, and then drops it. With kTwice, line 12 races too.
template <bool kTwice>
__global__ void reverse(const float* x, float* y, int never) {
  __shared__ float staged[64];
  __shared__ float last[64];
  const int i = threadIdx.x;
  last[i] = x[i];
  const float dropped = last[(i + 33) % 64];
  __syncthreads();
  staged[i] = x[i];
  if (!kTwice) __syncthreads();
  y[i] = staged[63 - i] + (i == never ? dropped : 0);
}

// Line 18 reads one element too many, and drops it.
__global__ void pair_up(const float* x, float* y, int n) {
  const int i = threadIdx.x;
  const float next = *static_cast<const volatile float*>(&x[i + 1]);
  y[i] = x[i] + (i + 1 < n ? next : 0);
}

__global__ void double_and_clear(float* x, float* y) {
  y[threadIdx.x] = 2 * x[threadIdx.x];
  x[threadIdx.x] = 0;
}
