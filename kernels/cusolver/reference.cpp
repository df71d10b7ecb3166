#include <algorithm>

// Mirrors the matrix, and makes its diagonal outweigh the rest of each row.
void make_definite(int n, double* a, double* /*b*/, double* /*scratch*/) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < row; ++column) a[column * n + row] = a[row * n + column];
    a[row * n + row] += n;
  }
}

// Gauss's elimination, which such a matrix needs no pivoting for.
template <class T>
int solve(int n, const T* a, T* x, T* m) {
  std::copy_n(a, n * n, m);
  for (int k = 0; k < n; ++k) {
    for (int row = k + 1; row < n; ++row) {
      const T ratio = m[row * n + k] / m[k * n + k];
      for (int column = k; column < n; ++column) m[row * n + column] -= ratio * m[k * n + column];
      x[row] -= ratio * x[k];
    }
  }
  for (int row = n - 1; row >= 0; --row) {
    for (int column = row + 1; column < n; ++column) x[row] -= m[row * n + column] * x[column];
    x[row] /= m[row * n + row];
  }
  return 0;
}
