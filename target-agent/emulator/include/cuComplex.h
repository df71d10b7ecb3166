// CUDA's complex numbers. Valid as C and as C++.
#pragma once

// Code may test for the toolkit's include guard.
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

// NOLINTBEGIN(modernize-use-using)
typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;
// NOLINTEND(modernize-use-using)

// Division scales both operands first, so that squares neither overflow nor vanish.
#define SILPIL_COMPLEX(Complex, T, f)                                                \
  static inline Complex make_##Complex(T re, T im) {                                 \
    const Complex z = {re, im};                                                      \
    return z;                                                                        \
  }                                                                                  \
  static inline T cuCreal##f(Complex z) { return z.x; }                              \
  static inline T cuCimag##f(Complex z) { return z.y; }                              \
  static inline T cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                \
  static inline Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }   \
  static inline Complex cuCadd##f(Complex a, Complex b) {                            \
    return make_##Complex(a.x + b.x, a.y + b.y);                                     \
  }                                                                                  \
  static inline Complex cuCsub##f(Complex a, Complex b) {                            \
    return make_##Complex(a.x - b.x, a.y - b.y);                                     \
  }                                                                                  \
  static inline Complex cuCmul##f(Complex a, Complex b) {                            \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);             \
  }                                                                                  \
  static inline Complex cuCfma##f(Complex a, Complex b, Complex c) {                 \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x); \
  }                                                                                  \
  static inline Complex cuCdiv##f(Complex a, Complex b) {                            \
    const T scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                               \
    const Complex top = make_##Complex(a.x * scale, a.y * scale);                    \
    const Complex bottom = make_##Complex(b.x * scale, b.y * scale);                 \
    const Complex product = cuCmul##f(top, cuConj##f(bottom));                       \
    const T inverse = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);               \
    return make_##Complex(product.x * inverse, product.y * inverse);                 \
  }

SILPIL_COMPLEX(cuFloatComplex, float, f)
SILPIL_COMPLEX(cuDoubleComplex, double, )
#undef SILPIL_COMPLEX

static inline cuComplex make_cuComplex(float re, float im) { return make_cuFloatComplex(re, im); }

static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}

static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
