// A reference gets the scratch arrays too. This one has no use for them.
void inclusive_scan(const int* x, int* sums, int* /*totals*/, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    sums[i] = sum;
  }
}
