template <class T>
void saxpy(int n, T a, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = a * x[i] + y[i];
}
