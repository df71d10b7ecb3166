// Layouts, constants and complex numbers.
#pragma once

#include <cuComplex.h>
#include <math_constants.h>

#include "../inputs.cuh"

namespace conformance {

#define LAYOUT(T) r.put(#T, 100 * sizeof(T) + alignof(T))
#define VECTORS(name, four)                                               \
  LAYOUT(name##1);                                                        \
  LAYOUT(name##2);                                                        \
  LAYOUT(name##3);                                                        \
  LAYOUT(name##four);                                                     \
  r.put("make_" #name, make_##name##1(1).x + 2 * make_##name##2(1, 2).y + \
                           8 * make_##name##3(1, 2, 3).z + 32 * make_##name##four(1, 2, 3, 4).w)

__device__ inline void layouts(Recorder& r) {
  VECTORS(char, 4);
  VECTORS(uchar, 4);
  VECTORS(short, 4);
  VECTORS(ushort, 4);
  VECTORS(int, 4);
  VECTORS(uint, 4);
  VECTORS(float, 4);
  VECTORS(long, 4_16a);
  LAYOUT(long4_32a);
  VECTORS(ulong, 4_16a);
  LAYOUT(ulong4_32a);
  VECTORS(longlong, 4_16a);
  LAYOUT(longlong4_32a);
  VECTORS(ulonglong, 4_16a);
  LAYOUT(ulonglong4_32a);
  VECTORS(double, 4_16a);
  LAYOUT(double4_32a);
  LAYOUT(dim3);
  LAYOUT(cuComplex);
  LAYOUT(cuDoubleComplex);
  LAYOUT(half);
  LAYOUT(half2);
  LAYOUT(__half_raw);
  LAYOUT(__half2_raw);
  LAYOUT(nv_bfloat16);
  LAYOUT(nv_bfloat162);
  EXACT(dim3(5).z);
}

#define C(name) r.put(#name, CUDART_##name)

__device__ inline void constants(Recorder& r) {
  C(INF_F), C(NAN_F), C(MIN_DENORM_F), C(MAX_NORMAL_F), C(NORM_HUGE_F), C(NEG_ZERO_F), C(ZERO_F),
      C(ONE_F), C(SQRT_HALF_F), C(SQRT_HALF_HI_F), C(SQRT_HALF_LO_F), C(SQRT_TWO_F), C(THIRD_F),
      C(PIO4_F), C(PIO2_F), C(3PIO4_F), C(2_OVER_PI_F), C(SQRT_2_OVER_PI_F), C(PI_F), C(L2E_F),
      C(L2T_F), C(LG2_F), C(LGE_F), C(LN2_F), C(LNT_F), C(LNPI_F), C(TWO_TO_M126_F),
      C(TWO_TO_126_F), C(TWO_TO_23_F), C(TWO_TO_24_F), C(TWO_TO_31_F), C(TWO_TO_32_F), C(INF),
      C(NAN), C(MIN_DENORM), C(NEG_ZERO), C(ZERO), C(ONE), C(SQRT_TWO), C(SQRT_HALF),
      C(SQRT_HALF_HI), C(SQRT_HALF_LO), C(THIRD), C(TWOTHIRD), C(PIO4), C(PIO4_HI), C(PIO4_LO),
      C(PIO2), C(PIO2_HI), C(PIO2_LO), C(3PIO4), C(2_OVER_PI), C(PI), C(PI_HI), C(PI_LO),
      C(SQRT_2PI), C(SQRT_2PI_HI), C(SQRT_2PI_LO), C(SQRT_PIO2), C(SQRT_PIO2_HI), C(SQRT_PIO2_LO),
      C(SQRT_2OPI), C(L2E), C(L2E_HI), C(L2E_LO), C(L2T), C(LG2), C(LG2_HI), C(LG2_LO), C(LGE),
      C(LGE_HI), C(LGE_LO), C(LN2), C(LN2_HI), C(LN2_LO), C(LNT), C(LNT_HI), C(LNT_LO), C(LNPI),
      C(LN2_X_1024), C(LN2_X_1025), C(LN2_X_1075), C(LG2_X_1024), C(LG2_X_1075), C(TWO_TO_23),
      C(TWO_TO_52), C(TWO_TO_53), C(TWO_TO_54), C(TWO_TO_M54), C(TWO_TO_M1022), C(ZERO_FP16),
      C(NEG_ZERO_FP16), C(MIN_DENORM_FP16), C(NAN_FP16), C(ONE_FP16), C(MAX_NORMAL_FP16),
      C(INF_FP16), C(ZERO_BF16), C(NEG_ZERO_BF16), C(MIN_DENORM_BF16), C(NAN_BF16), C(ONE_BF16),
      C(MAX_NORMAL_BF16), C(INF_BF16);
}

#undef C

// The parts are below 4, so products are below 32, and cancellation leaves errors of that scale.
#define COMPLEX(Complex, f, error)                                                                \
  const Complex a = make_##Complex(moderate_input(r.sample(), 0), moderate_input(r.sample(), 1)); \
  const Complex b = make_##Complex(moderate_input(r.sample(), 2), moderate_input(r.sample(), 3)); \
  r.put("Cadd.x", cuCreal##f(cuCadd##f(a, b)));                                                   \
  r.put("Cadd.y", cuCimag##f(cuCadd##f(a, b)));                                                   \
  r.put("Csub.x", cuCreal##f(cuCsub##f(a, b)));                                                   \
  r.put("Csub.y", cuCimag##f(cuCsub##f(a, b)));                                                   \
  r.put("Cmul.x", cuCreal##f(cuCmul##f(a, b)));                                                   \
  r.put("Cmul.y", cuCimag##f(cuCmul##f(a, b)));                                                   \
  r.put("Conj.x", cuCreal##f(cuConj##f(a)));                                                      \
  r.put("Conj.y", cuCimag##f(cuConj##f(a)));                                                      \
  r.put("Cfma.x", cuCfma##f(a, b, a).x, {4, error});                                              \
  r.put("Cfma.y", cuCfma##f(a, b, a).y, {4, error});                                              \
  r.put("Cdiv.x", cuCdiv##f(a, b).x, {4, error});                                                 \
  r.put("Cdiv.y", cuCdiv##f(a, b).y, {4, error});                                                 \
  r.put("Cabs", cuCabs##f(a), {2, 0})

__device__ inline void float_complex(Recorder& r) {
  COMPLEX(cuFloatComplex, f, 4e-6f);
  const cuComplex huge = make_cuComplex(b.x * 1e30f, b.y * 1e30f);
  NEAR(2, cuCabsf(huge));
  NEAR(4, cuCdivf(huge, huge).x);
  EXACT(cuComplexFloatToDouble(make_cuComplex(a.x, b.y)).y);
}

__device__ inline void double_complex(Recorder& r) {
  COMPLEX(cuDoubleComplex, , 8e-15f);
  EXACT(cuComplexDoubleToFloat(cuCmul(a, b)).y);
}

}  // namespace conformance
