#include <gain.h>

void amplify(int n, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = GAIN * x[i];
}
