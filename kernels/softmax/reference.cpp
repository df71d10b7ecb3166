#include <cmath>

template <class T>
void softmax(const T* x, T* y, int rows, int columns) {
  using std::exp;
  for (int row = 0; row < rows; ++row, x += columns, y += columns) {
    T largest = x[0];
    for (int i = 1; i < columns; ++i) {
      if (x[i] > largest) largest = x[i];
    }
    T sum = 0;
    for (int i = 0; i < columns; ++i) sum += exp(x[i] - largest);
    for (int i = 0; i < columns; ++i) y[i] = exp(x[i] - largest) / sum;
  }
}
