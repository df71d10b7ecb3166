// The functions of CUDA's math library that libm lacks, in double, to within a few ulp.
#pragma once

#include <math.h>

namespace silpil_math {

// sin(pi * (x + quarters / 2)) for x >= 0. The reduction to |rest| <= 1/4 is exact.
inline double shifted_sin_pi(double x, int quarters) {
  if (!__builtin_isfinite(x)) return NAN;
  const double within_turn = x - 2 * floor(x / 2);
  const double nearest = rint(2 * within_turn);
  const double angle = M_PI * (within_turn - nearest / 2);
  const int quadrant = static_cast<int>(nearest) + quarters;
  const double value = (quadrant & 1) != 0 ? cos(angle) : sin(angle);
  return (quadrant & 2) != 0 ? 0 - value : value;
}

inline double sin_pi(double x) { return copysign(1.0, x) * shifted_sin_pi(fabs(x), 0); }
inline double cos_pi(double x) { return shifted_sin_pi(fabs(x), 1); }

// exp(x * x) * erfc(x).
inline double scaled_erfc(double x) {
  if (x < -27) return HUGE_VAL;
  if (x < 26) {
    const double square = x * x;
    const double product = exp(square) * erfc(x);
    return __builtin_isinf(product) ? product : product + product * fma(x, x, -square);
  }
  // erfc is about to underflow. Its asymptotic series has converged by the eighth term.
  double series = 1;
  for (int odd = 15; odd > 0; odd -= 2) series = 1 - series * odd / (2 * x * x);
  return M_2_SQRTPI / 2 * series / x;
}

// For |y| <= 1/2: Newton's method from three terms of the Maclaurin series.
inline double central_inverse_erf(double y) {
  const double square = M_PI * y * y;
  double x = y / M_2_SQRTPI * (1 + square / 12 + 7 * square * square / 480);
  for (int step = 0; step < 3; ++step) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
  return copysign(x, y);
}

// For y <= 1/2: Newton's method on log(erfc(x) / y), from Winitzki's approximation.
inline double tail_inverse_erfc(double y) {
  if (y == 0) return HUGE_VAL;
  constexpr double kShape = 0.147;
  const double logarithm = log(y * (2 - y));
  const double middle = M_2_PI / kShape + logarithm / 2;
  double x = sqrt(sqrt(middle * middle - logarithm / kShape) - middle);
  for (int step = 0; step < 3; ++step) {
    const double scaled = scaled_erfc(x);
    const double excess = x < 26 ? log(erfc(x) / y) : log(scaled) - x * x - log(y);
    x += excess * scaled / M_2_SQRTPI;
  }
  return x;
}

inline double inverse_erf(double y) {
  return fabs(y) <= 0.5 ? central_inverse_erf(y) : copysign(tail_inverse_erfc(1 - fabs(y)), y);
}

inline double inverse_erfc(double y) {
  if (y < 0 || y > 2) return NAN;
  if (y <= 0.5) return tail_inverse_erfc(y);
  return y < 1.5 ? central_inverse_erf(1 - y) : -tail_inverse_erfc(2 - y);
}

inline double normal_cdf(double x) {
  if (fabs(x) > 40) return x > 0 ? 1 : 0;
  // In the tail erfc magnifies the rounding of its argument, so that is taken out again.
  constexpr double kRootHalfRest = -4.833646656726457e-17;
  const double t = -x * M_SQRT1_2;
  const double rest = fma(-x, M_SQRT1_2, -t) - x * kRootHalfRest;
  return (erfc(t) - rest * M_2_SQRTPI * exp(-t * t)) / 2;
}

// I0 or I1 by the power series, whose terms all have one sign.
inline double modified_bessel(int order, double x) {
  if (fabs(x) > 720) return order == 0 ? HUGE_VAL : copysign(HUGE_VAL, x);
  const long double half = x / 2.0L;
  long double term = order == 0 && !__builtin_isnan(x) ? 1 : half;
  long double sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-19L; ++k) {
    term *= half * half / (k * (k + order));
    sum += term;
  }
  return static_cast<double>(sum);
}

// Euclidean lengths. As in hypot, an infinity wins over NaN.
template <class Wide>
inline Wide length(Wide x, Wide y, Wide z, Wide w) {
  if (__builtin_isinf(x) || __builtin_isinf(y) || __builtin_isinf(z) || __builtin_isinf(w)) {
    return HUGE_VAL;
  }
  return sqrt(x * x + y * y + z * z + w * w);
}

template <class Wide, class T>
inline Wide length(int count, const T* values) {
  Wide squares = 0;
  bool infinite = false;
  for (int i = 0; i < count; ++i) {
    const Wide value = values[i];
    infinite = infinite || __builtin_isinf(value);
    squares += value * value;
  }
  return infinite ? HUGE_VAL : sqrt(squares);
}

}  // namespace silpil_math
