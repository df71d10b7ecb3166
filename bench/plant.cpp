// Steers each y to 1.
void steer(int /*step*/, int n, float /*a*/, float* x, const float* y) {
  for (int i = 0; i < n; ++i) x[i] = 1 - y[i];
}
