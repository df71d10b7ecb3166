template <bool kIsSwapped>
__global__ void subtract(const float* a, const float* b, float* difference, int total) {
  const int i = threadIdx.x;
  if (i < total) difference[i] = kIsSwapped ? b[i] - a[i] : a[i] - b[i];
}

__global__ void add_up(const int* x, int* sum, int n) { atomicAdd(sum, x[threadIdx.x]); }

void in_other_order(float* difference, int rows, int cols, const float* b, const float* a) {
  for (int i = 0; i < rows * cols; ++i) difference[i] = a[i] - b[i];
}

void with_other_names(float* out, const float* left, const float* right, unsigned count, float by,
                      float offset = 0.0f) {
  for (unsigned i = 0; i < count; ++i) out[i] = left[i] + by * right[i] + offset;
}

int returns_the_sum(const int* x, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  return sum;
}
