// Plain kernels, for the jobs whose cost is their reference. Each has a thread for each output.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" {

__global__ void gate(int n, const float* a, const float* b, float* y) {
  if (INDEX < n * n) y[INDEX] = tanhf(a[INDEX]) * b[INDEX];
}

__device__ float dot(int n, int terms, const float* a, const float* b) {
  float sum = 0;
  for (int k = 0; k < terms; ++k) sum += a[INDEX / n * n + k] * b[k * n + INDEX % n];
  return sum;
}

__global__ void product(int n, const float* a, const float* b, float* y) {
  if (INDEX < n * n) y[INDEX] = dot(n, n, a, b);
}

// Faulty on purpose.
__global__ void short_product(int n, const float* a, const float* b, float* y) {
  if (INDEX < n * n) y[INDEX] = dot(n, n - 1, a, b);
}

// The first 25 numbers of `b` are the taps, and `a` wraps around.
__global__ void convolution(int n, const float* a, const float* b, float* y) {
  if (INDEX >= n * n) return;
  float sum = 0;
  for (int tap = 0; tap < 25; ++tap)
    sum += b[tap] * a[(INDEX / n + tap / 5) % n * n + (INDEX % n + tap % 5) % n];
  y[INDEX] = sum;
}

// The first 64 columns of `a` are the queries and the keys, and `b` has the values.
__global__ void attention(int n, const float* a, const float* b, float* y) {
  if (INDEX >= n * n) return;
  float total = 0;
  float sum = 0;
  for (int key = 0; key < n; ++key) {
    float score = 0;
    for (int k = 0; k < 64; ++k) score += a[INDEX / n * n + k] * a[key * n + k];
    const float weight = expf(score / 64);
    total += weight;
    sum += weight * b[key * n + INDEX % n];
  }
  y[INDEX] = sum / total;
}

__global__ void reduction(int n, const float* a, const float* b, float* y) {
  if (INDEX >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[k * n + INDEX] * b[k * n + INDEX];
  y[INDEX] = sum;
}
}
