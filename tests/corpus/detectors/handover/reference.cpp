void add_up(int n, const int* x, int* total, int* /*work*/) {
  for (int i = 0; i < n; ++i) *total += x[i];
}
