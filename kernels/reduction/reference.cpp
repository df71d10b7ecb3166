// A long sum in float is less accurate than the kernel. In a template, silpil chooses the type.
template <class T>
T sum(const T* x, int n) {
  T total = 0;
  for (int i = 0; i < n; ++i) total += x[i];
  return total;
}

template <class T>
void accumulate(const T* x, int n, T* total) {
  total[0] += sum(x, n);
}
