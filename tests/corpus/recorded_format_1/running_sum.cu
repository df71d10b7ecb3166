__global__ void running_sum(int n, const float* x, float* sums, int* count) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sums[i] = sum += x[i];
  *count = n;
}
