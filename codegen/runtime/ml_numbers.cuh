// MATLAB's arithmetic on real numbers, subscripts and sizes.
#pragma once

#include "ml_platform.cuh"

namespace ml {

#define ML_UNARY(name, in_c)                               \
  ML_FUNCTION float name(float x) { return ::in_c##f(x); } \
  ML_FUNCTION double name(double x) { return ::in_c(x); }
#define ML_BINARY(name, in_c)                                          \
  ML_FUNCTION float name(float x, float y) { return ::in_c##f(x, y); } \
  ML_FUNCTION double name(double x, double y) { return ::in_c(x, y); }
ML_UNARY(abs, fabs)
ML_UNARY(floor, floor)
ML_UNARY(ceil, ceil)
ML_UNARY(round, round)
ML_UNARY(fix, trunc)
ML_UNARY(sqrt, sqrt)
ML_UNARY(exp, exp)
ML_UNARY(log, log)
ML_UNARY(sin, sin)
ML_UNARY(cos, cos)
ML_UNARY(tan, tan)
ML_UNARY(atan, atan)
ML_UNARY(sinh, sinh)
ML_UNARY(cosh, cosh)
ML_UNARY(tanh, tanh)
ML_UNARY(log1p, log1p)
ML_BINARY(atan2, atan2)
ML_BINARY(with_sign, copysign)
ML_BINARY(next_after, nextafter)
// They skip a NaN.
ML_BINARY(min, fmin)
ML_BINARY(max, fmax)
#undef ML_UNARY
#undef ML_BINARY

// A product that is rounded by itself. A fused multiply-add would change what a later comparison
// or floor() gives.
#if ML_ON_GPU && defined(__CUDA_ARCH__)
ML_FUNCTION float times(float x, float y) { return __fmul_rn(x, y); }
ML_FUNCTION double times(double x, double y) { return __dmul_rn(x, y); }
#else
ML_FUNCTION float times(float x, float y) { return x * y; }
ML_FUNCTION double times(double x, double y) { return x * y; }
#endif

ML_FUNCTION float fused(float x, float y, float sum) { return ::fmaf(x, y, sum); }
ML_FUNCTION double fused(double x, double y, double sum) { return ::fma(x, y, sum); }

ML_FUNCTION Index min(Index x, Index y) { return x < y ? x : y; }
ML_FUNCTION Index max(Index x, Index y) { return x > y ? x : y; }
ML_FUNCTION Index min(int x, int y) { return x < y ? x : y; }
ML_FUNCTION Index max(int x, int y) { return x > y ? x : y; }
ML_FUNCTION Index abs(Index x) { return x < 0 ? -x : x; }

template <class T>
ML_FUNCTION bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression): it suits integers too.
}
template <class T>
ML_FUNCTION bool is_inf(T x) {
  return ml::abs(x) == T(INFINITY);
}
template <class T>
ML_FUNCTION T sign(T x) {
  return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? T(0) : x;
}
template <class T>
ML_FUNCTION T angle(T x) {
  return ml::atan2(T(0), x);
}
template <class T>
ML_FUNCTION T epsilon() {
  return sizeof(T) == sizeof(float) ? T(1.1920928955078125e-7) : T(2.220446049250313e-16);
}

// eps(x).
template <class T>
ML_FUNCTION T spacing(T x) {
  x = ml::abs(x);
  const T above = next_after(x, T(INFINITY));
  return is_inf(above) && !is_inf(x) ? x - next_after(x, T(0)) : above - x;
}

// A quotient that only rounding keeps from being whole leaves nothing: mod(0.3, 0.1) is 0.
template <class T>
ML_FUNCTION T left_over(T x, T y, T whole_quotient, T sign_giver) {
  const T nearest = ml::round(x / y);
  const bool divides = y != ml::round(y) && ml::abs((x / y - nearest) / nearest) < epsilon<T>();
  const T rest = divides ? T(0) : x - times(y, whole_quotient);
  return x == y ? rest : with_sign(rest, sign_giver);
}
template <class T>
ML_FUNCTION T mod(T x, T y) {
  return y == 0 ? x : left_over(x, y, ml::floor(x / y), y);
}
template <class T>
ML_FUNCTION T rem(T x, T y) {
  return y == 0 ? T(NAN) : left_over(x, y, fix(x / y), x);
}
ML_FUNCTION Index rem(Index x, Index y) { return y == 0 ? 0 : x % y; }
ML_FUNCTION Index mod(Index x, Index y) {
  if (y == 0) return x;
  const Index rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class T>
struct IntegerLimits {
  static constexpr bool kIsSigned = T(-1) < T(0);
  static constexpr Index kHighest = (1LL << (8 * sizeof(T) - (kIsSigned ? 1 : 0))) - 1;
  static constexpr Index kLowest = kIsSigned ? -kHighest - 1 : 0;
};

// As MATLAB's casts to integers.
template <class T>
ML_FUNCTION T saturate(Index x) {
  return T(
      ml::min(ml::max(x, Index(IntegerLimits<T>::kLowest)), Index(IntegerLimits<T>::kHighest)));
}
template <class T, class Float>
ML_FUNCTION T saturate(Float x) {
  if (is_nan(x)) return 0;
  if (x >= Float(IntegerLimits<T>::kHighest)) return T(IntegerLimits<T>::kHighest);
  return x <= Float(IntegerLimits<T>::kLowest) ? T(IntegerLimits<T>::kLowest) : T(ml::round(x));
}

ML_FUNCTION bool is_bits(double x) { return x >= 0 && x <= 9007199254740992.0 && x == fix(x); }

// Bits that leave the class are lost. A single has 24, and a double 53.
template <class T>
ML_FUNCTION T bitshift(Index x, Index by) {
  if (by < 0) return T(x >> ml::min(-by, 63LL));
  const unsigned long long moved = by > 63 ? 0 : static_cast<unsigned long long>(x) << by;
  const bool is_float = T(0.5) != T(0);
  return T(is_float ? moved & ((1ULL << (sizeof(T) == sizeof(float) ? 24 : 53)) - 1) : moved);
}

ML_FUNCTION bool is_whole(double x) { return x == fix(x) && ml::abs(x) < 1e15; }
ML_FUNCTION Index to_index(double x) { return Index(x); }
ML_FUNCTION bool is_index(double x, Index extent) {
  return x >= 1 && x <= double(extent) && x == fix(x);
}
ML_FUNCTION bool within(Index place, Index extent) {
  return static_cast<unsigned long long>(place) < static_cast<unsigned long long>(extent);
}
ML_FUNCTION bool within(int place, int extent) { return unsigned(place) < unsigned(extent); }
ML_FUNCTION Index floor_div(Index x, Index positive) {
  return (x < 0 ? x - positive + 1 : x) / positive;
}

// No array has more than 10^9 elements, so 32 bits do for offsets, and divide much faster.
ML_FUNCTION bool is_shape(Index rows, Index columns, Index pages) {
  return ml::min(ml::min(rows, columns), pages) >= 0 &&
         ml::max(ml::max(rows, columns), pages) <= 1000000000 &&
         double(rows) * double(columns) * double(pages) <= 1e9;
}
ML_FUNCTION Index quotient(Index offset, Index size) {
  return unsigned(offset) / unsigned(ml::max(size, 1LL));
}
ML_FUNCTION Index remainder(Index offset, Index size) {
  return unsigned(offset) % unsigned(ml::max(size, 1LL));
}
ML_FUNCTION Index broadcast(Index one, Index other) { return one == 1 ? other : one; }

// Whether two shapes are both empty, or alike but for their dimensions of 1.
ML_FUNCTION bool fits(Index a0, Index a1, Index a2, Index b0, Index b1, Index b2) {
  if (a0 * a1 * a2 != b0 * b1 * b2) return false;
  const bool starts_alike = (a0 != 1   ? a0
                             : a1 != 1 ? a1
                                       : a2) == (b0 != 1   ? b0
                                                 : b1 != 1 ? b1
                                                           : b2);
  const bool ends_alike = (a2 != 1 ? a2 : a1 != 1 ? a1 : a0) == (b2 != 1 ? b2 : b1 != 1 ? b1 : b0);
  return a0 * a1 * a2 == 0 || (starts_alike && ends_alike);
}

template <class T>
ML_FUNCTION bool is_range(T first, T step, T limit) {
  return !is_nan(first) && !is_nan(step) && !is_nan(limit) && !is_inf(first) && !is_inf(step);
}

// An element that passes the limit only by rounding counts: 0:0.1:0.3 has four.
template <class T>
ML_FUNCTION Index range_count(T first, T step, T limit) {
  if (step == 0 || !((limit - first) / step >= 0)) return 0;
  const T steps = ml::floor((limit - first) / step);
  if (steps > T(1e18)) return Index(1e18);
  const auto is_limit = [&](T iteration) {
    const T element = first + times(iteration, step);
    return ml::abs(element - limit) < 3 * epsilon<T>() * ml::max(ml::abs(element), ml::abs(limit));
  };
  return Index(steps) + (!is_limit(steps) && is_limit(steps + 1) ? 2 : 1);
}
template <class T>
ML_FUNCTION T range_element(T first, T step, T limit, Index iteration) {
  const T element = first + times(T(iteration), step);
  if (iteration == 0 || (first == fix(first) && step == fix(step))) return element;
  return step > 0 ? ml::min(element, limit) : ml::max(element, limit);
}

}  // namespace ml
