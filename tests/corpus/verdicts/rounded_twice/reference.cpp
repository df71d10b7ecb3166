#include <cmath>

template <class T>
void gate(int n, const T* x, const T* w, const T* b, T* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i] * w[i] * b[i];
}

template <class T>
void normalise(int cols, const T* x, T* y) {
  for (int row = 0; row < 3; ++row, x += cols, y += cols) {
    T squares = 0;
    for (int i = 0; i < cols; ++i) squares += x[i] * x[i];
    for (int i = 0; i < cols; ++i) y[i] = x[i] / std::sqrt(squares / cols + T(1e-3f));
  }
}

template <class T>
void dot(int cols, const T* x, const T* w, T* y) {
  for (int row = 0; row < 32; ++row) {
    y[row] = 0;
    for (int i = 0; i < cols; ++i) y[row] += x[row * cols + i] * w[i];
  }
}

template <class T>
void centre(int cols, const T* x, const T* w, const T* b, T* y) {
  for (int row = 0; row < 3; ++row, x += cols, y += cols) {
    T mean = 0;
    for (int i = 0; i < cols; ++i) mean += x[i] / cols;
    for (int i = 0; i < cols; ++i) y[i] = (x[i] - mean) * w[i] + b[i];
  }
}
