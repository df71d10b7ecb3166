// Each kernel has a branch that random inputs don't take, and that no constant of the source leads
// to by itself. BUG = 0 is the correct form, and BUG = 1 is wrong only in that branch.
#include <climits>

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <int BUG> __global__ void clip_scaled(int n, float scale, const float* x, float* y) {
  const int i = thread_index();
  if (i >= n) return;
  float v = x[i] * scale;
  if (v > 1e6f) v = BUG ? 1e5f : 1e6f;
  y[i] = v;
}

template <int BUG> __global__ void offset_match(int n, const long long* a, const long long* b, int* y) {
  const int i = thread_index();
  if (i >= n) return;
  if (a[i] / 2 == b[i] / 2 + 170017) y[i] = BUG ? 2 : 1;
  else y[i] = 0;
}

template <int BUG> __global__ void float_match(int n, const float* a, const float* b, float* y) {
  const int i = thread_index();
  if (i < n) y[i] = a[i] - 3 * b[i] == 17.25f + b[i] ? (BUG ? 0.5f : 1.0f) : -1.0f;
}

template <int BUG> __global__ void by_mode(int n, int mode, const float* x, float* y) {
  const int i = thread_index();
  if (i >= n) return;
  const int band = mode * 3 + 1;
  y[i] = band > 123456 && band < 123470 ? (BUG ? x[i] : -x[i]) : x[i];
}

// The wrong guard lets one sum through that it should hold back.
template <int BUG> __global__ void add_limited(int n, const int* a, const int* b, int* y) {
  const int i = thread_index();
  if (i >= n) return;
  const long long sum = (long long)a[i] + b[i];
  y[i] = sum * 4 - 3 > 4LL * 1999999 + BUG * 4 ? -1 : a[i] + b[i];
}

template <int BUG> __global__ void window(int n, const float* x, const float* w, float* y) {
  const int i = thread_index();
  if (i >= n) return;
  const float energy = x[i] * x[i] * 0.01f;
  y[i] = x[i];
  if (energy > 5000 && energy < 5010) {
    if (expf(w[i] * 0.001f) > 40) y[i] = BUG ? w[i] : 0;
  }
}

template <int BUG> __global__ void jumps(int n, const float* x, int* y) {
  const int i = thread_index();
  if (i >= n) return;
  const bool is_jump = i > 0 && (x[i] - x[i - 1]) * 1e-3f > 900;
  y[i] = is_jump ? 1 + BUG : 0;
}

template <int BUG> __global__ void tagged(int n, const unsigned* x, int* y) {
  const int i = thread_index();
  if (i >= n) return;
  switch ((x[i] ^ 0x5a5a5a5au) >> 4) {
    case 0x0123456: y[i] = 1; break;
    case 0x7654321: y[i] = BUG ? 1 : 2; break;
    default: y[i] = 0;
  }
}

// Only a whole row of bright pixels passes the limit.
template <int BUG> __global__ void bright_rows(int n, const unsigned char* x, int* y) {
  const int i = thread_index();
  if (i >= n) return;
  int sum = 0;
  for (int j = 0; j < 64; ++j) sum += x[i * 64 + j];
  y[i] = sum / 64 > 240 ? (BUG ? sum : -sum) : sum;
}

// The fault needs two threads in the branch.
template <int BUG> __global__ void count_outliers(int n, const float* x, int* count) {
  const int i = thread_index();
  if (i >= n || x[i] * 1e-4f < 300) return;
  if (BUG) *count += 1;
  else atomicAdd(count, 1);
}

// A reference in double would disagree on the very threshold, and overflows far beyond it.
__global__ void softplus(int n, const float* x, float* y) {
  const int i = thread_index();
  if (i < n) y[i] = x[i] * 0.1f > 45 ? x[i] * 0.1f : log1pf(expf(x[i] * 0.1f));
}

// It is wrong beyond the domain that its test states.
__global__ void within_domain(int n, const float* x, float* y) {
  const int i = thread_index();
  if (i < n) y[i] = x[i] * 2 > 20 ? 0 : x[i];
}

// Its reference divides by zero where this has a guard.
__global__ void guarded_division(int n, const int* x, int* y) {
  const int i = thread_index();
  if (i < n) y[i] = x[i] / 3 == 411522 ? 0 : 1000000 / (x[i] / 3 - 411522);
}
