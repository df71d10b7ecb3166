// half and bfloat16. `H` is the type and `H2` its pair.
#pragma once

#include "../inputs.cuh"

namespace conformance {

template <class H>
__device__ H from_bits(unsigned short bits);
template <>
__device__ inline half from_bits(unsigned short bits) {
  return __ushort_as_half(bits);
}
template <>
__device__ inline nv_bfloat16 from_bits(unsigned short bits) {
  return __ushort_as_bfloat16(bits);
}

#define OPERANDS                                              \
  const H a = from_bits<H>(short_float_input(r.sample(), 0)); \
  const H b = from_bits<H>(short_float_input(r.sample(), 1)); \
  const H c = from_bits<H>(short_float_input(r.sample(), 2)); \
  const H2 p(a, b), q(b, c)

#define COMPARISON(name)          \
  EXACT(__h##name(a, b));         \
  EXACT(__h##name##2(p, q));      \
  EXACT(__h##name##2_mask(p, q)); \
  EXACT(__hb##name##2(p, q))
#define OPERATOR(op) \
  EXACT(a op b);     \
  EXACT(p op q)

template <class H, class H2>
__device__ void short_arithmetic(Recorder& r) {
  OPERANDS;
  const H2 s(c, a);
  EXACT(__hadd(a, b));
  EXACT(__hadd2(p, q));
  EXACT(__hadd_rn(a, b));
  EXACT(__hadd2_rn(p, q));
  EXACT(__hadd_sat(a, b));
  EXACT(__hadd2_sat(p, q));
  EXACT(__hsub(a, b));
  EXACT(__hsub2(p, q));
  EXACT(__hsub_rn(a, b));
  EXACT(__hsub2_rn(p, q));
  EXACT(__hsub_sat(a, b));
  EXACT(__hsub2_sat(p, q));
  EXACT(__hmul(a, b));
  EXACT(__hmul2(p, q));
  EXACT(__hmul_rn(a, b));
  EXACT(__hmul2_rn(p, q));
  EXACT(__hmul_sat(a, b));
  EXACT(__hmul2_sat(p, q));
  EXACT(__hmin(a, b));
  EXACT(__hmin2(p, q));
  EXACT(__hmin_nan(a, b));
  EXACT(__hmin2_nan(p, q));
  EXACT(__hmax(a, b));
  EXACT(__hmax2(p, q));
  EXACT(__hmax_nan(a, b));
  EXACT(__hmax2_nan(p, q));
  EXACT(__hfma(a, b, c));
  EXACT(__hfma2(p, q, s));
  EXACT(__hfma_sat(a, b, c));
  EXACT(__hfma2_sat(p, q, s));
  EXACT(__hfma_relu(a, b, c));
  EXACT(__hfma2_relu(p, q, s));
  EXACT(__hdiv(a, b));
  EXACT(__h2div(p, q));
  EXACT(__hcmadd(p, q, s));
  EXACT(__hneg(a));
  EXACT(__hneg2(p));
  EXACT(__habs(a));
  EXACT(__habs2(p));
  EXACT(__hisnan(a));
  EXACT(__hisnan2(p));
  EXACT(__hisinf(a));
  EXACT(-a);
  EXACT(+a);
  EXACT(-p);
  EXACT(+p);
  EXACT(__low2float(p));
  EXACT(__high2float(p));
  EXACT(__lowhigh2highlow(p));
  EXACT(hceil(a));
  EXACT(h2ceil(p));
  EXACT(hfloor(a));
  EXACT(h2floor(p));
  EXACT(hrint(a));
  EXACT(h2rint(p));
  EXACT(htrunc(a));
  EXACT(h2trunc(p));
  COMPARISON(eq);
  COMPARISON(equ);
  COMPARISON(ne);
  COMPARISON(neu);
  COMPARISON(lt);
  COMPARISON(ltu);
  COMPARISON(le);
  COMPARISON(leu);
  COMPARISON(gt);
  COMPARISON(gtu);
  COMPARISON(ge);
  COMPARISON(geu);
  OPERATOR(+);
  OPERATOR(-);
  OPERATOR(*);
  OPERATOR(/);
  OPERATOR(==);
  OPERATOR(!=);
  OPERATOR(<);
  OPERATOR(<=);
  OPERATOR(>);
  OPERATOR(>=);
  H x = a;
  H2 y = p;
  EXACT(x++);
  EXACT(--x);
  EXACT(x += b);
  EXACT(x *= c);
  EXACT(x -= a);
  EXACT(y--);
  EXACT(++y);
  EXACT(y += q);
  EXACT(y *= s);
  EXACT(y -= p);
  EXACT(x /= b);
  EXACT(y /= q);
  volatile H* cell = r.cell<H>();
  *cell = a;
  EXACT(H(*cell));
}

#define FUNCTION(name) \
  NEAR(1, h##name(a)); \
  NEAR(1, h2##name(p).y)

template <class H, class H2>
__device__ void short_math(Recorder& r) {
  const H a = from_bits<H>(short_float_input(r.sample(), 0));
  const H2 p(H(1.0f), a);
  FUNCTION(rcp);
  FUNCTION(sqrt);
  FUNCTION(rsqrt);
  FUNCTION(exp);
  FUNCTION(exp2);
  FUNCTION(exp10);
  FUNCTION(log);
  FUNCTION(log2);
  FUNCTION(log10);
  FUNCTION(sin);
  FUNCTION(cos);
  FUNCTION(tanh);
  FUNCTION(tanh_approx);
}

// `word` is how the functions' names spell the type.
#define CONVERSIONS(word)                               \
  OPERANDS;                                             \
  const float f = real_input(float(), r.sample(), 0);   \
  const double d = real_input(double(), r.sample(), 0); \
  const Bits n = integer_input(r.sample(), 0);          \
  EACH_ROUNDING(__float2##word, (f));                   \
  EACH_ROUNDING(__##word##2short, (a));                 \
  EACH_ROUNDING(__short2##word, (n));                   \
  EACH_ROUNDING(__##word##2ushort, (a));                \
  EACH_ROUNDING(__ushort2##word, (n));                  \
  EACH_ROUNDING(__##word##2int, (a));                   \
  EACH_ROUNDING(__int2##word, (n));                     \
  EACH_ROUNDING(__##word##2uint, (a));                  \
  EACH_ROUNDING(__uint2##word, (n));                    \
  EACH_ROUNDING(__##word##2ll, (a));                    \
  EACH_ROUNDING(__ll2##word, (n));                      \
  EACH_ROUNDING(__##word##2ull, (a));                   \
  EACH_ROUNDING(__ull2##word, (n));                     \
  EXACT(__float2##word(f));                             \
  EXACT(__double2##word(d));                            \
  EXACT(__##word##2char_rz(a));                         \
  EXACT(__##word##2uchar_rz(a));                        \
  EXACT(__##word##_as_short(a));                        \
  EXACT(__short_as_##word(n));                          \
  EXACT(make_##word##2(a, b));                          \
  EXACT(__halves2##word##2(a, b));                      \
  EXACT(__##word##2##word##2(a));                       \
  EXACT(__floats2##word##2_rn(f, -f));                  \
  EXACT(__float2##word##2_rn(f));                       \
  EXACT(__float22##word##2_rn(make_float2(f, 1)));      \
  EXACT(__##word##22float2(p).y);                       \
  EXACT(__low2##word(p));                               \
  EXACT(__high2##word(p));                              \
  EXACT(__low2##word##2(p));                            \
  EXACT(__high2##word##2(p));                           \
  EXACT(__lows2##word##2(p, q));                        \
  EXACT(__highs2##word##2(p, q));                       \
  casts(r, a, f, d, n)

template <class H>
__device__ void casts(Recorder& r, H a, float f, double d, Bits n) {
  EXACT(H(f));
  EXACT(H(d));
  EXACT(H(n));
  EXACT(H(static_cast<short>(n)));
  EXACT(H(static_cast<int>(n)));
  EXACT(H(static_cast<unsigned>(n)));
  EXACT(H(static_cast<long>(n)));
  EXACT(static_cast<float>(a));
  EXACT(static_cast<bool>(a));
  EXACT(static_cast<signed char>(a));
  EXACT(static_cast<unsigned char>(a));
  EXACT(static_cast<short>(a));
  EXACT(static_cast<int>(a));
  EXACT(static_cast<unsigned>(a));
  EXACT(static_cast<long>(a));
  EXACT(static_cast<Bits>(a));
  EXACT(static_cast<half>(a));
  EXACT(static_cast<nv_bfloat16>(a));
}

__device__ inline void half_conversions(Recorder& r) {
  using H = half;
  using H2 = half2;
  CONVERSIONS(half);
  EXACT(__half_raw(a).x);
  EXACT(H2(__half2_raw(p)));
}

__device__ inline void bfloat16_conversions(Recorder& r) {
  using H = nv_bfloat16;
  using H2 = nv_bfloat162;
  CONVERSIONS(bfloat16);
  EXACT(__nv_bfloat16_raw(a).x);
  EXACT(H2(__nv_bfloat162_raw(p)));
}

// Every value, and the tie above it with the floats on either side.
template <class H, class H2>
__device__ void every_short_float(Recorder& r) {
  const float value = from_bits<H>(r.sample());
  const float next = from_bits<H>(r.sample() + 1);
  const float tie = value / 2 + next / 2;
  EXACT(value);
  EXACT(H(tie));
  EXACT(H(nextafterf(tie, value)));
  EXACT(H(nextafterf(tie, next)));
}

template <class H, class H2>
__device__ void short_atomics(Recorder& r) {
  OPERANDS;
  H* one = r.cell<H>();
  H2* two = r.cell<H2>() + 1;
  *one = a;
  *two = p;
  EXACT(atomicAdd(one, b));
  EXACT(*one);
  EXACT(atomicAdd(two, q));
  EXACT(*two);
}

template <class H, class H2>
__device__ void short_shuffles(Recorder& r) {
  OPERANDS;
  EXACT(__shfl_sync(~0u, a, 5));
  EXACT(__shfl_sync(~0u, q, 5, 8));
  EXACT(__shfl_up_sync(~0u, a, 3));
  EXACT(__shfl_up_sync(~0u, q, 3, 8));
  EXACT(__shfl_down_sync(~0u, a, 3));
  EXACT(__shfl_down_sync(~0u, q, 3, 8));
  EXACT(__shfl_xor_sync(~0u, a, 6));
  EXACT(__shfl_xor_sync(~0u, q, 6, 8));
}

}  // namespace conformance
