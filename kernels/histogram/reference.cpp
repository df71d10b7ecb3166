void histogram(const unsigned char* values, int n, unsigned* counts) {
  for (int i = 0; i < n; ++i) ++counts[values[i]];
}
