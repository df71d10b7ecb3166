// The GPU's minimum and maximum: a number wins over NaN, and -0 is less than +0.
#pragma once

namespace silpil_math {

template <class T>
inline bool is_nan(T x) {
  return __builtin_isnan(static_cast<double>(x));
}

template <class T>
inline bool has_sign(T x) {
  return __builtin_signbit(static_cast<double>(x));
}

template <class T>
inline T lesser(T a, T b) {
  return a < b || is_nan(b) || (a == b && has_sign(a)) ? a : b;
}

template <class T>
inline T greater(T a, T b) {
  return a > b || is_nan(b) || (a == b && has_sign(b)) ? a : b;
}

// Clamps to [+0, 1]; NaN gives +0.
inline float saturated(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

}  // namespace silpil_math
