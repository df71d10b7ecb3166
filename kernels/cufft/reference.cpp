#include <complex>
#include <vector>

void spectrum(int rows, int n, const float* samples, std::complex<double>* bins) {
  const double turn = -2 * std::acos(-1.0);
  std::vector<std::complex<double>> roots(n);
  for (int k = 0; k < n; ++k) roots[k] = std::polar(1.0, turn * k / n);
  for (int row = 0; row < rows; ++row, samples += n) {
    for (int k = 0; k <= n / 2; ++k, ++bins) {
      *bins = 0;
      for (int t = 0; t < n; ++t) *bins += roots[k * t % n] * double{samples[t]};
    }
  }
}
