void reverse(const float* x, float* y) {
  for (int i = 0; i < 64; ++i) y[i] = x[63 - i];
}

void pair_up(const float* x, float* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = x[i] + (i + 1 < n ? x[i + 1] : 0);
}

void twice(const float* x, float* y) {
  for (int i = 0; i < 64; ++i) y[i] = 2 * x[i];
}
