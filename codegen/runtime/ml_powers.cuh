// Powers, logarithms and hypot. A result that a number can hold exactly is given exactly, since
// floor() and comparisons depend on it. CUDA's own are not: its pow(3, 1) is less than 3.
#pragma once

#include "ml_numbers.cuh"

namespace ml {

// A number with twice a double's digits.
struct Wide {
  double high;
  double low;
};

ML_FUNCTION Wide times(Wide x, Wide y) {
  const double high = times(x.high, y.high);
  const double low = fused(x.high, y.high, -high) + (x.high * y.low + x.low * y.high);
  const double sum = high + low;
  return {sum, low - (sum - high)};
}

template <class T>
ML_FUNCTION T by_squaring(T result, T square, int exponent) {
  for (; exponent != 0; exponent /= 2, square = times(square, square)) {
    if (exponent % 2 != 0) result = times(result, square);
  }
  return result;
}

// Beyond that only the powers of 0 and 1 are exact.
template <class T>
ML_FUNCTION bool is_small_and_whole(T y) {
  return y == fix(y) && ml::abs(y) <= 1074;
}

ML_FUNCTION double power(double x, double y) {
  if (y == 0.5 && x > 0) return ml::sqrt(x);
  if (!is_small_and_whole(y) || x == 0 || is_inf(x) || is_nan(x)) return ::pow(x, y);
  // The powers of a base so near to 1 stay in range.
  int scale = 0;
  double base = ::frexp(x, &scale);
  if (ml::abs(base) < 0.7) base *= 2, --scale;
  const Wide whole = by_squaring(Wide{1, 0}, Wide{base, 0}, int(ml::abs(y)));
  if (y >= 0) return ::ldexp(whole.high, scale * int(y));
  const double inverse = 1 / whole.high;
  const double missing = fused(-inverse, whole.low, fused(-inverse, whole.high, 1.0));
  return ::ldexp(fused(inverse, missing, inverse), scale * int(y));
}

ML_FUNCTION float power(float x, float y) {
  if (y == 0.5F && x > 0) return ml::sqrt(x);
  if (!is_small_and_whole(y)) return ::powf(x, y);
  const double whole = by_squaring(1.0, double(x), int(ml::abs(y)));
  return float(y < 0 ? 1 / whole : whole);
}

template <class T>
ML_FUNCTION bool has_real_power(T x, T y) {
  return !(x < 0) || y == fix(y) || is_nan(y);
}

template <class T>
ML_FUNCTION T exact_if_whole(T logarithm, T base, T x) {
  const T whole = ml::round(logarithm);
  const bool is_near = ml::abs(logarithm - whole) <= 4 * epsilon<T>() * ml::abs(whole);
  return is_near && logarithm != whole && power(base, whole) == x ? whole : logarithm;
}
ML_FUNCTION float log2(float x) { return exact_if_whole(::log2f(x), 2.0F, x); }
ML_FUNCTION double log2(double x) { return exact_if_whole(::log2(x), 2.0, x); }
ML_FUNCTION float log10(float x) { return exact_if_whole(::log10f(x), 10.0F, x); }
ML_FUNCTION double log10(double x) { return exact_if_whole(::log10(x), 10.0, x); }

// The root of the sum of squares, corrected by what their roundings lost.
template <class T>
ML_FUNCTION T corrected_hypot(T x, T y) {
  const T larger = ml::max(ml::abs(x), ml::abs(y));
  const T smaller = ml::min(ml::abs(x), ml::abs(y));
  const T square = times(larger, larger);
  const T root = ml::sqrt(fused(smaller, smaller, square));
  const T root_square = times(root, root);
  const T excess = fused(-smaller, smaller, root_square - square) +
                   (fused(root, root, -root_square) - fused(larger, larger, -square));
  return root - excess / (2 * root);
}
ML_FUNCTION float hypot(float x, float y) {
  const float size = ml::abs(x) + ml::abs(y);
  return size > 1e-12F && size < 1e18F ? corrected_hypot(x, y) : ::hypotf(x, y);
}
ML_FUNCTION double hypot(double x, double y) {
  const double size = ml::abs(x) + ml::abs(y);
  return size > 1e-120 && size < 1e150 ? corrected_hypot(x, y) : ::hypot(x, y);
}

}  // namespace ml
