template <class T>
void amplify(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = 3 * x[i];
}
