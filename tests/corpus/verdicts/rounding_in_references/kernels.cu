// Where a kernel takes B, 0 is the correct form.
#include <cmath>
#include <cstdint>
#define I                                        \
  int i = blockIdx.x * blockDim.x + threadIdx.x; \
  if (i >= n) return;
__global__ void elu(int n, const float* x, float* y) { I y[i] = x[i] > 0 ? x[i] : expf(x[i]) - 1; }
__global__ void softplus(int n, const float* x, float* y) {
  I y[i] = x[i] > 20 ? x[i] : logf(1 + expf(x[i]));
}
__global__ void gelu_erf(int n, const float* x, float* y) {
  I y[i] = 0.5f * x[i] * (1 + erff(x[i] * 0.70710678f));
}
__global__ void silu_tanh(int n, const float* x, float* y) {
  I y[i] = 0.5f * x[i] * (1 + tanhf(0.5f * x[i]));
}
__global__ void hann(int n, const float* x, float* y) {
  I y[i] = x[i] * (0.5f - 0.5f * cosf(6.2831853f * i / n));
}
__global__ void fakeq(int n, const float* x, float* y) { I y[i] = rintf(x[i] * (1 / 0.03f)) * 0.03f; }
__global__ void bad_fakeq(int n, const float* x, float* y) { I y[i] = truncf(x[i] * (1 / 0.03f)) * 0.03f; }
template <int B>
__global__ void mean(int n, const float* x, float* m) {
  int first = blockIdx.x * 4096;
  if (B && first + 4096 > n) return;
  float s = 0;
  for (int i = first + threadIdx.x; i < min(first + 4096, n); i += 128) s += x[i];
  for (int o = 16; o; o /= 2) s += __shfl_down_sync(~0u, s, o);
  if (threadIdx.x % 32 == 0) atomicAdd(m, s / n);
}
__global__ void atomic_sumsq(int n, const float* x, float* m) { I atomicAdd(m, x[i] * x[i]); }
__global__ void atomic_sum(int n, const float* x, float* m) { I atomicAdd(m, x[i]); }
template <int B>
__global__ void luma(int n, const uint8_t* p, uint8_t* y) {
  I y[i] =
      (uint8_t)(fmaf(0.299f, p[3 * i], fmaf(B == 2 ? 0.5871f : 0.587f, p[3 * i + 1], 0.114f * p[3 * i + 2])) +
                (B == 1 ? 0 : 0.5f));
}
template <int B>
__global__ void avg(int n, const uint8_t* p, uint8_t* y) {
  I y[i] = (p[3 * i] + p[3 * i + 1] + (B ? 0 : 1)) / 2;
}
template <int B>
__global__ void flat(int n, const float* r, const float* t, float* s) {
  I s[2 * i] = r[i] + 100;
  s[2 * i + 1] = (B ? 0.501f : 0.5f) * t[i];
}
template <int B>
__global__ void pose(int n, const float* r, const float* t, float* s) {
  if (blockIdx.x || threadIdx.x) return;
  s[0] = r[0] + 100;
  s[1] = r[0] * 2;
  s[2] = (B ? 0.501f : 0.5f) * t[0];
}
__global__ void wino(int n, const float* x, const float* g, float* y) {
  I const float* d = x + 4 * i;
  float G[6] = {g[0] / 4,
                -(g[0] + g[1] + g[2]) / 6,
                -(g[0] - g[1] + g[2]) / 6,
                g[0] / 24 + g[1] / 12 + g[2] / 6,
                g[0] / 24 - g[1] / 12 + g[2] / 6,
                g[2]};
  float B[6] = {4 * d[0] - 5 * d[2] + d[4],        -4 * d[1] - 4 * d[2] + d[3] + d[4],
                4 * d[1] - 4 * d[2] - d[3] + d[4], -2 * d[1] - d[2] + 2 * d[3] + d[4],
                2 * d[1] - d[2] - 2 * d[3] + d[4], 4 * d[1] - 5 * d[3] + d[5]};
  float m[6];
  for (int k = 0; k < 6; ++k) m[k] = G[k] * B[k];
  y[4 * i] = m[0] + m[1] + m[2] + m[3] + m[4];
  y[4 * i + 1] = m[1] - m[2] + 2 * m[3] - 2 * m[4];
  y[4 * i + 2] = m[1] + m[2] + 4 * m[3] + 4 * m[4];
  y[4 * i + 3] = m[1] - m[2] + 8 * m[3] - 8 * m[4] + m[5];
}
__global__ void lerp(int n, const float* s, float* y) {
  I float f = fmaxf((i + 0.5f) * 1000 / n - 0.5f, 0.f);
  int a = (int)f, b = min(a + 1, 999);
  y[i] = s[a] + (f - a) * (s[b] - s[a]);
}
__global__ void lerp8(int n, const uint8_t* s, uint8_t* y) {
  I float f = fmaxf((i + 0.5f) * 1000 / n - 0.5f, 0.f);
  int a = (int)f, b = min(a + 1, 999);
  y[i] = (uint8_t)(s[a] + (f - a) * (s[b] - s[a]) + 0.5f);
}
template <int B>
__global__ void rope(int n, const float* x, float* y) {
  I float t = (i / 32) * powf(B ? 10010.f : 10000.f, -(i % 32) / 32.f);
  y[i] = x[i] * cosf(t);
}
__global__ void widen(int n, const float* x, double* y) { I y[i] = 1 / (1 + expf(-x[i])); }
template <int B>
__global__ void euler(int n, const float* v, float* p) {
  I p[i] += (B ? 1.1e-4f : 1e-4f) * v[i];
}
__global__ void onepass(int n, const float* x, float* y) {
  I float s = 0, q = 0;
  for (int k = 0; k < 64; ++k) {
    s += x[64 * i + k];
    q += x[64 * i + k] * x[64 * i + k];
  }
  y[i] = q / 64 - s * s / 4096;
}
__global__ void green(int n, const uint8_t* p, uint8_t* y) {
  I const float g = fmaf(p[3 * i + 2] - 128, -0.7169f, fmaf(p[3 * i + 1] - 128, -0.3455f, p[3 * i]));
  y[i] = fminf(fmaxf(g, 0), 255);
}
