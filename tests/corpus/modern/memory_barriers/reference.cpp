template <class T>
void flip_and_add(int blocks, const T* x, T* y) {
  for (int b = 0; b < blocks; ++b) {
    for (int t = 0; t < 64; ++t) y[b * 64 + t] = x[b * 128 + 63 - t] + x[b * 128 + 127 - t];
  }
}
