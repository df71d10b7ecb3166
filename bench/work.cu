// Saxpy, at a cost that the benchmarks choose: each thread adds `rounds` steps that change nothing.
// They define EXTRA, a share of further work for each case, to plant a slowdown.
#ifndef EXTRA
#define EXTRA 0
#endif

__constant__ float kExtra[8] = {EXTRA};

extern "C" __global__ void work(int which, int n, int rounds, float zero, const float* x, float* y,
                                float* spare) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float extra = kExtra[which];
  float value = x[i];
  for (int round = rounds * (1 + extra); round > 0; --round) value = fmaf(value, zero, value);
  y[i] = 2 * value + y[i];
  if (rounds == 0 && i < n * extra) spare[i] = value;
}
