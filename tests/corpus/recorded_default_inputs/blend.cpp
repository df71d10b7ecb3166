void blend(int rows, int columns, int gain, const float* x, const short* k, int* total) {
  *total = 0;
  for (int i = 0; i < rows * columns; ++i) *total += x[i] > 0.5f ? gain * k[i % columns] : 1;
}
