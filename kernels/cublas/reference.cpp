template <class T>
void product(int n, const T* a, const T* b, T* c) {
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < n; ++row) {
      T sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row + k * n] * b[k + column * n];
      c[row + column * n] = sum;
    }
  }
}
