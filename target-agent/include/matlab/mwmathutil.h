// Stands in for MATLAB's header of this name: the scalar functions that host code in a MEX folder
// calls in place of those of math.h.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#include <math.h>

#include "tmwtypes.h"

#define SIL_UNARY(Name, function)                                             \
  static inline double muDoubleScalar##Name(double x) { return function(x); } \
  static inline float muSingleScalar##Name(float x) { return function##f(x); }
#define SIL_BINARY(Name, function)                                                         \
  static inline double muDoubleScalar##Name(double x, double y) { return function(x, y); } \
  static inline float muSingleScalar##Name(float x, float y) { return function##f(x, y); }
SIL_UNARY(Abs, fabs)
SIL_UNARY(Acos, acos)
SIL_UNARY(Acosh, acosh)
SIL_UNARY(Asin, asin)
SIL_UNARY(Asinh, asinh)
SIL_UNARY(Atan, atan)
SIL_UNARY(Atanh, atanh)
SIL_UNARY(Ceil, ceil)
SIL_UNARY(Cos, cos)
SIL_UNARY(Cosh, cosh)
SIL_UNARY(Exp, exp)
SIL_UNARY(Fix, trunc)
SIL_UNARY(Floor, floor)
SIL_UNARY(Log, log)
SIL_UNARY(Log10, log10)
SIL_UNARY(Round, round)
SIL_UNARY(Sin, sin)
SIL_UNARY(Sinh, sinh)
SIL_UNARY(Sqrt, sqrt)
SIL_UNARY(Tan, tan)
SIL_UNARY(Tanh, tanh)
SIL_BINARY(Atan2, atan2)
SIL_BINARY(Hypot, hypot)
SIL_BINARY(Max, fmax)
SIL_BINARY(Min, fmin)
SIL_BINARY(Power, pow)
SIL_BINARY(Rem, fmod)

#define SIL_REAL(Name, Real)                                                            \
  static inline bool mu##Name##ScalarIsNaN(Real x) { return __builtin_isnan(x); }       \
  static inline bool mu##Name##ScalarIsInf(Real x) { return __builtin_isinf(x); }       \
  static inline bool mu##Name##ScalarIsFinite(Real x) { return __builtin_isfinite(x); } \
  static inline Real mu##Name##ScalarSign(Real x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
SIL_REAL(Double, double)
SIL_REAL(Single, float)

#define SIL_INTEGER(name, Integer)                                                            \
  static inline Integer muIntScalarMax_##name(Integer a, Integer b) { return a > b ? a : b; } \
  static inline Integer muIntScalarMin_##name(Integer a, Integer b) { return a < b ? a : b; }
SIL_INTEGER(sint8, int8_T)
SIL_INTEGER(uint8, uint8_T)
SIL_INTEGER(sint16, int16_T)
SIL_INTEGER(uint16, uint16_T)
SIL_INTEGER(sint32, int32_T)
SIL_INTEGER(uint32, uint32_T)

#undef SIL_UNARY
#undef SIL_BINARY
#undef SIL_REAL
#undef SIL_INTEGER
// NOLINTEND(bugprone-macro-parentheses)
