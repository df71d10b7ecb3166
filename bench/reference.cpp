template <class T>
void saxpy(int n, T a, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}

template <class T>
void product(int n, const T* a, const T* b, T* c) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) c[row * n + column] = 0;
    for (int k = 0; k < n; ++k) {
      for (int column = 0; column < n; ++column)
        c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
  }
}
