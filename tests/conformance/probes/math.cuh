// The math library. Tolerances are the errors that CUDA documents for the GPU.
#pragma once

#include "../inputs.cuh"

namespace conformance {

__device__ inline void float_math(Recorder& r) {
  const float a = real_input(float(), r.sample(), 0);
  const float b = real_input(float(), r.sample(), 1);
  const float c = real_input(float(), r.sample(), 2);
  const float d = real_input(float(), r.sample(), 3);
  const float all[] = {a, b, c, d};
  NEAR(2, rsqrtf(a));
  NEAR(1, cbrtf(a));
  NEAR(1, rcbrtf(a));
  NEAR(3, hypotf(a, b));
  NEAR(2, rhypotf(a, b));
  NEAR(3, norm3df(a, b, c));
  NEAR(2, rnorm3df(a, b, c));
  NEAR(3, norm4df(a, b, c, d));
  NEAR(2, rnorm4df(a, b, c, d));
  NEAR(3, normf(4, all));
  NEAR(3, rnormf(4, all));
  NEAR(2, expf(a));
  NEAR(2, exp2f(a));
  NEAR(2, exp10f(a));
  NEAR(1, expm1f(a));
  NEAR(1, logf(a));
  NEAR(1, log2f(a));
  NEAR(2, log10f(a));
  NEAR(1, log1pf(a));
  NEAR(4, powf(a, b));
  NEAR(2, sinf(a));
  NEAR(2, cosf(a));
  NEAR(4, tanf(a));
  NEAR(1, sinpif(a));
  NEAR(1, cospif(a));
  NEAR(2, asinf(a));
  NEAR(2, acosf(a));
  NEAR(3, atan2f(a, b));
  NEAR(2, tanhf(a));
  NEAR(2, erff(a));
  NEAR(4, erfcf(a));
  NEAR(2, erfinvf(a));
  NEAR(4, erfcinvf(a));
  NEAR(4, erfcxf(a));
  NEAR(5, normcdff(a));
  NEAR(5, normcdfinvf(a));
  NEAR(6, cyl_bessel_i0f(a));
  NEAR(6, cyl_bessel_i1f(a));
  float sine, cosine;
  sincospi(a, &sine, &cosine);
  NEAR(1, sine);
  NEAR(1, cosine);
}

__device__ inline void double_math(Recorder& r) {
  const double a = real_input(double(), r.sample(), 0);
  const double b = real_input(double(), r.sample(), 1);
  const double c = real_input(double(), r.sample(), 2);
  const double d = real_input(double(), r.sample(), 3);
  const double all[] = {a, b, c, d};
  NEAR(1, rsqrt(a));
  NEAR(1, cbrt(a));
  NEAR(1, rcbrt(a));
  NEAR(2, hypot(a, b));
  NEAR(1, rhypot(a, b));
  NEAR(2, norm3d(a, b, c));
  NEAR(1, rnorm3d(a, b, c));
  NEAR(2, norm4d(a, b, c, d));
  NEAR(1, rnorm4d(a, b, c, d));
  NEAR(2, norm(4, all));
  NEAR(2, rnorm(4, all));
  NEAR(1, exp(a));
  NEAR(1, exp2(a));
  NEAR(1, exp10(a));
  NEAR(1, expm1(a));
  NEAR(1, log(a));
  NEAR(1, log2(a));
  NEAR(1, log10(a));
  NEAR(1, log1p(a));
  NEAR(2, pow(a, b));
  NEAR(2, sin(a));
  NEAR(2, cos(a));
  NEAR(2, tan(a));
  NEAR(2, sinpi(a));
  NEAR(2, cospi(a));
  NEAR(2, asin(a));
  NEAR(2, acos(a));
  NEAR(2, atan2(a, b));
  NEAR(1, tanh(a));
  NEAR(2, erf(a));
  NEAR(5, erfc(a));
  NEAR(5, erfinv(a));
  NEAR(6, erfcinv(a));
  NEAR(4, erfcx(a));
  NEAR(5, normcdf(a));
  NEAR(8, normcdfinv(a));
  NEAR(6, cyl_bessel_i0(a));
  NEAR(6, cyl_bessel_i1(a));
  double sine, cosine;
  sincospi(a, &sine, &cosine);
  NEAR(2, sine);
  NEAR(2, cosine);
}

// The overloads that libm lacks: the float one must be chosen.
__device__ inline void float_overloads(Recorder& r) {
  const float a = fabsf(moderate_input(r.sample(), 0));
  NEAR(2, exp10(a));
  NEAR(2, rsqrt(a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, j0(a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, j1(a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, jn(2, a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, y0(a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, y1(a));
  NEAR_OR_ABSOLUTE(9, 2.2e-6f, yn(2, a));
  float sine, cosine;
  sincos(a, &sine, &cosine);
  NEAR(2, sine);
  NEAR(2, cosine);
}

__device__ inline void fast_math(Recorder& r) {
  const float a = real_input(float(), r.sample(), 0);
  const float b = real_input(float(), r.sample(), 1);
  // Errors are documented only for angles within half a turn.
  const float angle = fmodf(a, 3);
  NEAR(2, __expf(a));
  NEAR(2, __exp10f(a));
  NEAR_OR_ABSOLUTE(3, 3.6e-7f, __logf(a));
  NEAR_OR_ABSOLUTE(2, 2.4e-7f, __log2f(a));
  NEAR_OR_ABSOLUTE(3, 6e-8f, __log10f(a));
  NEAR_OR_ABSOLUTE(0, 3.6e-7f, __sinf(angle));
  NEAR_OR_ABSOLUTE(0, 4.2e-7f, __cosf(angle));
  NEAR(2, __fdividef(a, b));
  NEAR(2, __fdividef(a, 1e38f + fabsf(angle)));
  NEAR(8192, __tanhf(a));
  // These two are documented as formulas of the above; the bounds follow for these ranges.
  NEAR_OR_ABSOLUTE(0, 2e-6f, __tanf(fmodf(a, 1)));
  NEAR(32, __powf(angle, fmodf(b, 2)));
  float sine, cosine;
  __sincosf(angle, &sine, &cosine);
  NEAR_OR_ABSOLUTE(0, 3.6e-7f, sine);
  NEAR_OR_ABSOLUTE(0, 4.2e-7f, cosine);
}

__device__ inline void float_arithmetic(Recorder& r) {
  const float a = real_input(float(), r.sample(), 0);
  const float b = real_input(float(), r.sample(), 1);
  const float c = real_input(float(), r.sample(), 2);
  EACH_ROUNDING(__fadd, (a, b));
  EACH_ROUNDING(__fsub, (a, b));
  EACH_ROUNDING(__fmul, (a, b));
  EACH_ROUNDING(__fdiv, (a, b));
  EACH_ROUNDING(__frcp, (a));
  EACH_ROUNDING(__fsqrt, (a));
  EACH_ROUNDING(__fmaf, (a, b, c));
  EACH_ROUNDING(__fmaf_ieee, (a, b, c));
  EXACT(__fadd_rn(__fmul_rn(a, b), c));
  EXACT(min(a, b));
  EXACT(max(a, b));
  EXACT(abs(a));
  EXACT(fdividef(a, b));
  EXACT(sqrtf(a));
  EXACT(fmaf(a, b, c));
  EXACT(floorf(a));
  EXACT(ceilf(a));
  EXACT(rintf(a));
  EXACT(roundf(a));
  EXACT(fmodf(a, b));
  EXACT(remainderf(a, b));
  // Adding zero hides the sign of a zero, which libm leaves open.
  EXACT(__fadd_rn(fminf(a, b), 0));
  EXACT(__fadd_rn(fmaxf(a, b), 0));
  EXACT(__saturatef(a));
  EXACT(__frsqrt_rn(a));
}

__device__ inline void double_arithmetic(Recorder& r) {
  const double a = real_input(double(), r.sample(), 0);
  const double b = real_input(double(), r.sample(), 1);
  const double c = real_input(double(), r.sample(), 2);
  EACH_ROUNDING(__dadd, (a, b));
  EACH_ROUNDING(__dsub, (a, b));
  EACH_ROUNDING(__dmul, (a, b));
  EACH_ROUNDING(__ddiv, (a, b));
  EACH_ROUNDING(__drcp, (a));
  EACH_ROUNDING(__dsqrt, (a));
  EACH_ROUNDING(__fma, (a, b, c));
  EXACT(__dadd_rn(__dmul_rn(a, b), c));
  EXACT(min(a, b));
  EXACT(max(a, b));
  EXACT(abs(a));
  EXACT(fdivide(a, b));
  EXACT(sqrt(a));
  EXACT(fma(a, b, c));
  EXACT(floor(a));
  EXACT(ceil(a));
  EXACT(rint(a));
  EXACT(round(a));
  EXACT(fmod(a, b));
  EXACT(remainder(a, b));
  EXACT(min(static_cast<float>(a), b));
  EXACT(max(a, static_cast<float>(b)));
}

}  // namespace conformance
