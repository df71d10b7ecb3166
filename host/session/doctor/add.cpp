void add(int n, const int* a, const int* b, int* sum) {
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
}
