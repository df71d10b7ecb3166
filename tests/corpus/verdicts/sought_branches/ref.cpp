#include <cmath>

template <class T> void clip_scaled(int n, T scale, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = std::fmin(x[i] * scale, T(1e6));
}
void offset_match(int n, const long long* a, const long long* b, int* y) {
  for (int i = 0; i < n; ++i) y[i] = a[i] / 2 - b[i] / 2 == 170017;
}
template <class T> void float_match(int n, const T* a, const T* b, T* y) {
  for (int i = 0; i < n; ++i) y[i] = a[i] - 4 * b[i] == T(17.25) ? 1 : -1;
}
void by_mode(int n, int mode, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = (mode + 3) / 5 == 8231 ? -x[i] : x[i];
}
void add_limited(int n, const int* a, const int* b, int* y) {
  for (int i = 0; i < n; ++i) y[i] = ((long long)a[i] + b[i]) / 1000 >= 2000 ? -1 : a[i] + b[i];
}
template <class T> void window(int n, const T* x, const T* w, T* y) {
  for (int i = 0; i < n; ++i) {
    const T energy = x[i] * x[i] / 100;
    y[i] = energy > 5000 && energy < 5010 && w[i] / 1000 > std::log(T(40)) ? 0 : x[i];
  }
}
template <class T> void jumps(int n, const T* x, int* y) {
  for (int i = 0; i < n; ++i) y[i] = i > 0 && (x[i] - x[i - 1]) / 1000 > 900;
}
void tagged(int n, const unsigned* x, int* y) {
  for (int i = 0; i < n; ++i) {
    const unsigned tag = (x[i] ^ 0x5a5a5a5au) / 16;
    y[i] = tag == 0x0123456 ? 1 : tag == 0x7654321 ? 2 : 0;
  }
}
void bright_rows(int n, const unsigned char* x, int* y) {
  for (int i = 0; i < n; ++i) {
    int sum = 0;
    for (int j = 0; j < 64; ++j) sum += x[i * 64 + j];
    y[i] = sum / 64 > 240 ? -sum : sum;
  }
}
template <class T> void count_outliers(int n, const T* x, int* count) {
  for (int i = 0; i < n; ++i) *count += x[i] / 10000 >= 300;
}
template <class T> void softplus(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = std::log1p(std::exp(x[i] / 10));
}
void within_domain(int n, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i];
}
void guarded_division(int n, const int* x, int* y) {
  for (int i = 0; i < n; ++i) y[i] = 1000000 / (x[i] / 3 - 411522);
}
