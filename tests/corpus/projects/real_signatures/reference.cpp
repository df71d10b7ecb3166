#include <vector>

template <class T>
void shift(int n, const T* x, T* y, unsigned char edge) {
  for (int i = 0; i < n; ++i) y[i] = i + 1 < n ? x[i + 1] : edge == 2 ? 0 : x[edge == 7 ? 0 : i];
}

template <class T>
void gained(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = T(2.5) * x[i];
}

void with_bias(int count, const float* a, const float* b, float* c) {
  for (int i = 0; i < count; ++i) c[i] = 2.5f * a[i] + (b != nullptr ? b[i] : 0);
}

template <class T>
void negate(int n, const T* x, const T* w, T* y) {
  for (int i = 0; i < n; ++i) y[i] = -x[i] * w[0];
}

template <class T>
void flat_rows(int rows, int cols, int pitch, const T* in_from_data, T* out_data) {
  for (int i = 0; i < rows * cols; ++i) out_data[i] = 3 * in_from_data[i / cols * pitch + i % cols];
}

namespace img {
template <class T>
struct View {
  int width;
  T* data;
  int pitch;
};
}  // namespace img

struct Pair {
  img::View<float> from;
  float gain;
  void* unused;
};

void struct_rows(const Pair& a, img::View<float>* b, int height) {
  for (int row = 0; row < height; ++row) {
    for (int i = 0; i < b->width; ++i)
      b->data[row * b->pitch + i] = a.gain * a.from.data[row * a.from.pitch + i];
  }
}

void smooth(int n, float rate, const float* x, float* y) {
  static std::vector<float> state(n);
  for (int i = 0; i < n; ++i) y[i] = state[i] += rate * (x[i] - state[i]);
}
