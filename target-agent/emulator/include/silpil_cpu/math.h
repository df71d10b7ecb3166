// Device math: libm with its C++ overloads, and what CUDA adds to it.
//
// glibc declares some of these names (__expf, and lately sinpi and rsqrt) as noexcept functions.
// The definitions here are noexcept so that they agree with such a declaration.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "extremes.h"
#include "rounding.h"
#include "special_functions.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)

// A signed and an unsigned operand compare as unsigned.
#define SILPIL_MIN_MAX(Result, A, B)                                        \
  inline Result min(A a, B b) { return silpil_math::lesser<Result>(a, b); } \
  inline Result max(A a, B b) { return silpil_math::greater<Result>(a, b); }
#define SILPIL_INTEGER_MIN_MAX(T)                    \
  SILPIL_MIN_MAX(T, T, T)                            \
  SILPIL_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  SILPIL_MIN_MAX(unsigned T, T, unsigned T)          \
  SILPIL_MIN_MAX(unsigned T, unsigned T, T)
SILPIL_INTEGER_MIN_MAX(int)
SILPIL_INTEGER_MIN_MAX(long)
SILPIL_INTEGER_MIN_MAX(long long)
SILPIL_MIN_MAX(float, float, float)
SILPIL_MIN_MAX(double, double, double)
SILPIL_MIN_MAX(double, float, double)
SILPIL_MIN_MAX(double, double, float)
#undef SILPIL_INTEGER_MIN_MAX
#undef SILPIL_MIN_MAX

// libm's cost a call, let a signalling NaN win, and don't order the zeros. gnu_inline replaces
// calls without defining the symbol.
#define SILPIL_REPLACE(T, name, function)                                              \
  extern inline __attribute__((gnu_inline, always_inline)) T name(T a, T b) noexcept { \
    return silpil_math::function(a, b);                                                \
  }
SILPIL_REPLACE(float, fminf, lesser)
SILPIL_REPLACE(float, fmaxf, greater)
SILPIL_REPLACE(double, fmin, lesser)
SILPIL_REPLACE(double, fmax, greater)
#undef SILPIL_REPLACE

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// Defines name(double), name(float) and namef(float) by an expression in the double `x`.
#define SILPIL_REAL_FUNCTION(name, expression)                                        \
  inline double name(double x) noexcept { return expression; }                        \
  inline float name(float x) noexcept { return static_cast<float>(name(double{x})); } \
  inline float name##f(float x) noexcept { return name(x); }
SILPIL_REAL_FUNCTION(rsqrt, 1 / sqrt(x))
SILPIL_REAL_FUNCTION(rcbrt, static_cast<double>(1 / cbrtl(x)))
SILPIL_REAL_FUNCTION(sinpi, silpil_math::sin_pi(x))
SILPIL_REAL_FUNCTION(cospi, silpil_math::cos_pi(x))
SILPIL_REAL_FUNCTION(erfinv, silpil_math::inverse_erf(x))
SILPIL_REAL_FUNCTION(erfcinv, silpil_math::inverse_erfc(x))
SILPIL_REAL_FUNCTION(erfcx, silpil_math::scaled_erfc(x))
SILPIL_REAL_FUNCTION(normcdf, silpil_math::normal_cdf(x))
SILPIL_REAL_FUNCTION(normcdfinv, 0 - M_SQRT2 * silpil_math::inverse_erfc(2 * x))
SILPIL_REAL_FUNCTION(cyl_bessel_i0, silpil_math::modified_bessel(0, x))
SILPIL_REAL_FUNCTION(cyl_bessel_i1, silpil_math::modified_bessel(1, x))
#undef SILPIL_REAL_FUNCTION

// Squares are summed in `Wide`, where they neither overflow nor vanish.
#define SILPIL_REAL_FUNCTIONS(T, Wide, f)                                                          \
  inline void sincospi##f(T x, T* sine, T* cosine) noexcept {                                      \
    *sine = sinpi(x);                                                                              \
    *cosine = cospi(x);                                                                            \
  }                                                                                                \
  inline T fdivide##f(T x, T y) { return x / y; }                                                  \
  inline T rhypot##f(T x, T y) { return T(1 / silpil_math::length<Wide>(x, y, 0, 0)); }            \
  inline T norm3d##f(T x, T y, T z) { return T(silpil_math::length<Wide>(x, y, z, 0)); }           \
  inline T rnorm3d##f(T x, T y, T z) { return T(1 / silpil_math::length<Wide>(x, y, z, 0)); }      \
  inline T norm4d##f(T x, T y, T z, T w) { return T(silpil_math::length<Wide>(x, y, z, w)); }      \
  inline T rnorm4d##f(T x, T y, T z, T w) { return T(1 / silpil_math::length<Wide>(x, y, z, w)); } \
  inline T norm##f(int count, const T* x) { return T(silpil_math::length<Wide>(count, x)); }       \
  inline T rnorm##f(int count, const T* x) { return T(1 / silpil_math::length<Wide>(count, x)); }
SILPIL_REAL_FUNCTIONS(float, double, f)
SILPIL_REAL_FUNCTIONS(double, long double, )
#undef SILPIL_REAL_FUNCTIONS

// Overloads for float that <math.h> lacks.
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float exp10(float x) { return exp10f(x); }
inline float j0(float x) { return j0f(x); }
inline float j1(float x) { return j1f(x); }
inline float jn(int order, float x) { return jnf(order, x); }
inline float y0(float x) { return y0f(x); }
inline float y1(float x) { return y1f(x); }
inline float yn(int order, float x) { return ynf(order, x); }

// The fast intrinsics take the GPU's route, through base 2 or whole turns in float, so they lose
// accuracy where it does, and __powf of a negative base is NaN.
inline float __expf(float x) noexcept { return exp2f(x * static_cast<float>(M_LOG2E)); }
inline float __exp10f(float x) noexcept { return exp2f(x * static_cast<float>(M_LN10 / M_LN2)); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __logf(float x) noexcept { return log2f(x) * static_cast<float>(M_LN2); }
inline float __log10f(float x) noexcept { return log2f(x) * static_cast<float>(M_LN2 / M_LN10); }
inline float __powf(float x, float y) noexcept { return exp2f(y * log2f(x)); }
inline float __sinf(float x) noexcept { return sinpif(x * static_cast<float>(M_1_PI)); }
inline float __cosf(float x) noexcept { return cospif(x * static_cast<float>(M_1_PI)); }
inline float __tanf(float x) noexcept { return __sinf(x) / __cosf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

// The GPU multiplies by a reciprocal, which it flushes to zero for a divisor above 2^126.
inline float __fdividef(float x, float y) {
  return fabsf(y) > 1 / __FLT_MIN__ ? x * copysignf(0, y) : x / y;
}

inline float __saturatef(float x) { return silpil_math::saturated(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

#define SILPIL_ROUNDED(suffix, direction, T, name, parameters, expression) \
  inline T name##_##suffix parameters {                                    \
    using silpil_math::pinned;                                             \
    const silpil_math::RoundingScope<direction> scope;                     \
    return pinned(expression);                                             \
  }
#define SILPIL_ROUNDED_ARITHMETIC(T, prefix, fused)                                       \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##add, (T a, T b), pinned(a) + pinned(b)) \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##sub, (T a, T b), pinned(a) - pinned(b)) \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##mul, (T a, T b), pinned(a) * pinned(b)) \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##div, (T a, T b), pinned(a) / pinned(b)) \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##rcp, (T a), 1 / pinned(a))              \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, prefix##sqrt, (T a), sqrt(pinned(a)))           \
  SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, T, fused, (T a, T b, T c), fma(pinned(a), b, c))
SILPIL_ROUNDED_ARITHMETIC(float, __f, __fmaf)
SILPIL_ROUNDED_ARITHMETIC(double, __d, __fma)
SILPIL_EACH_ROUNDING(SILPIL_ROUNDED, float, __fmaf_ieee, (float a, float b, float c),
                     fma(pinned(a), b, c))
#undef SILPIL_ROUNDED_ARITHMETIC
#undef SILPIL_ROUNDED

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
