// The GPU's minimum and maximum: a number wins over NaN, and -0 is less than +0.
#pragma once

namespace sil_device {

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

}  // namespace sil_device
