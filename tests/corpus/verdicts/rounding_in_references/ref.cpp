#include <cmath>
#include <cstdint>
void mean(int n, const float* x, float* m) {
  float s = 0;
  for (int i = 0; i < n; ++i) s += x[i];
  *m += s / n;
}
template <class T>
void sumsq(int n, const T* x, T* m) {
  for (int i = 0; i < n; ++i) *m += x[i] * x[i];
}
void luma(int n, const uint8_t* p, uint8_t* y) {
  for (int i = 0; i < n; ++i) y[i] = 0.299 * p[3 * i] + 0.587 * p[3 * i + 1] + 0.114 * p[3 * i + 2] + 0.5;
}
void hann(int n, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i] * (0.5 - 0.5 * cos(2 * M_PI * i / n));
}
void euler(int n, const float* v, float* p) {
  for (int i = 0; i < n; ++i) p[i] += 1e-4f * v[i];
}
void green(int n, const uint8_t* p, uint8_t* y) {
  for (int i = 0; i < n; ++i, p += 3)
    y[i] = std::fmin(std::fmax(p[0] - 0.3455f * (p[1] - 128) - 0.7169f * (p[2] - 128), 0.f), 255.f);
}
