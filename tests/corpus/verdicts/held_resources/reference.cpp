template <class T>
void twice(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = 2 * x[i];
}
