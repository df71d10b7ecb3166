// Integer, conversion and memory intrinsics. All are exact.
#pragma once

#include "../inputs.cuh"

namespace conformance {

__device__ inline void integers(Recorder& r) {
  const Bits ua = integer_input(r.sample(), 0), ub = integer_input(r.sample(), 1);
  const long long la = ua, lb = ub;
  const unsigned a = ua, b = ub, c = integer_input(r.sample(), 2);
  const int i = a, j = b, k = c;
  EXACT(__popc(a));
  EXACT(__popcll(ua));
  EXACT(__clz(i));
  EXACT(__clzll(la));
  EXACT(__ffs(i));
  EXACT(__ffsll(la));
  EXACT(__brev(a));
  EXACT(__brevll(ua));
  EXACT(__fns(a, b % 32, k % 9));
  EXACT(__byte_perm(a, b, c));
  EXACT(__funnelshift_l(a, b, c));
  EXACT(__funnelshift_lc(a, b, c));
  EXACT(__funnelshift_r(a, b, c));
  EXACT(__funnelshift_rc(a, b, c));
  EXACT(__mul24(i, j));
  EXACT(__umul24(a, b));
  EXACT(__mulhi(i, j));
  EXACT(__umulhi(a, b));
  EXACT(__mul64hi(la, lb));
  EXACT(__umul64hi(ua, ub));
  EXACT(__hadd(i, j));
  EXACT(__rhadd(i, j));
  EXACT(__uhadd(a, b));
  EXACT(__urhadd(a, b));
  EXACT(__sad(i, j, c));
  EXACT(__usad(a, b, c));
  EXACT(min(i, j));
  EXACT(max(i, j));
  EXACT(min(a, b));
  EXACT(max(a, b));
  EXACT(min(i, b));
  EXACT(max(a, j));
  EXACT(min(la, lb));
  EXACT(max(ua, ub));
  EXACT(min(la, ub));
  EXACT(max(long{la}, long{lb}));
  EXACT(umin(a, b));
  EXACT(umax(a, b));
  EXACT(llmin(la, lb));
  EXACT(llmax(la, lb));
  EXACT(ullmin(ua, ub));
  EXACT(ullmax(ua, ub));
  EXACT(__dp4a(i, j, k));
  EXACT(__dp4a(a, b, c));
  EXACT(__dp2a_lo(i, j, k));
  EXACT(__dp2a_lo(a, b, c));
  EXACT(__dp2a_hi(i, j, k));
  EXACT(__dp2a_hi(a, b, c));
  const char4 bytes = make_char4(i, j, k, i >> 8);
  const uchar4 unsigned_bytes = make_uchar4(a, b, c, a >> 8);
  EXACT(__dp4a(bytes, bytes, k));
  EXACT(__dp4a(unsigned_bytes, unsigned_bytes, c));
  EXACT(__dp2a_lo(make_short2(j, i), bytes, k));
  EXACT(__dp2a_lo(make_ushort2(b, a), unsigned_bytes, c));
  EXACT(__dp2a_hi(make_short2(j, i), bytes, k));
  EXACT(__dp2a_hi(make_ushort2(b, a), unsigned_bytes, c));
}

__device__ inline void conversions(Recorder& r) {
  const float f = real_input(float(), r.sample(), 0);
  const double d = real_input(double(), r.sample(), 0);
  const Bits n = integer_input(r.sample(), 0);
  EACH_ROUNDING(__float2int, (f));
  EACH_ROUNDING(__float2uint, (f));
  EACH_ROUNDING(__float2ll, (f));
  EACH_ROUNDING(__float2ull, (f));
  EACH_ROUNDING(__double2int, (d));
  EACH_ROUNDING(__double2uint, (d));
  EACH_ROUNDING(__double2ll, (d));
  EACH_ROUNDING(__double2ull, (d));
  EACH_ROUNDING(__int2float, (n));
  EACH_ROUNDING(__uint2float, (n));
  EACH_ROUNDING(__ll2float, (n));
  EACH_ROUNDING(__ull2float, (n));
  EACH_ROUNDING(__ll2double, (n));
  EACH_ROUNDING(__ull2double, (n));
  EACH_ROUNDING(__double2float, (d));
  EXACT(__int2double_rn(n));
  EXACT(__uint2double_rn(n));
  EXACT(__int_as_float(n));
  EXACT(__uint_as_float(n));
  EXACT(__longlong_as_double(n));
  EXACT(__hiloint2double(n, n >> 32));
  // The bits of a NaN depend on how it was made.
  const float x = f == f ? f : 0;
  const double y = d == d ? d : 0;
  EXACT(__float_as_int(x));
  EXACT(__float_as_uint(x));
  EXACT(__double_as_longlong(y));
  EXACT(__double2hiint(y));
  EXACT(__double2loint(y));
}

#define BOTH_WIDTHS(name, arguments) \
  EXACT(name##2 arguments);          \
  EXACT(name##4 arguments)
#define BOTH_SIGNS(name)        \
  BOTH_WIDTHS(name##s, (a, b)); \
  BOTH_WIDTHS(name##u, (a, b))

__device__ inline void packed_integers(Recorder& r) {
  const unsigned a = integer_input(r.sample(), 0), b = integer_input(r.sample(), 1);
  BOTH_WIDTHS(__vabs, (a));
  BOTH_WIDTHS(__vabsss, (a));
  BOTH_WIDTHS(__vneg, (a));
  BOTH_WIDTHS(__vnegss, (a));
  BOTH_WIDTHS(__vadd, (a, b));
  BOTH_WIDTHS(__vaddss, (a, b));
  BOTH_WIDTHS(__vaddus, (a, b));
  BOTH_WIDTHS(__vsub, (a, b));
  BOTH_WIDTHS(__vsubss, (a, b));
  BOTH_WIDTHS(__vsubus, (a, b));
  BOTH_WIDTHS(__vhaddu, (a, b));
  BOTH_WIDTHS(__vcmpeq, (a, b));
  BOTH_WIDTHS(__vcmpne, (a, b));
  BOTH_WIDTHS(__vseteq, (a, b));
  BOTH_WIDTHS(__vsetne, (a, b));
  BOTH_SIGNS(__vabsdiff);
  BOTH_SIGNS(__vavg);
  BOTH_SIGNS(__vmin);
  BOTH_SIGNS(__vmax);
  BOTH_SIGNS(__vsad);
  BOTH_SIGNS(__vcmplt);
  BOTH_SIGNS(__vcmple);
  BOTH_SIGNS(__vcmpgt);
  BOTH_SIGNS(__vcmpge);
  BOTH_SIGNS(__vsetlt);
  BOTH_SIGNS(__vsetle);
  BOTH_SIGNS(__vsetgt);
  BOTH_SIGNS(__vsetge);
}

#define FUSED(type)                  \
  EXACT(__vimin3_##type(a, b, c));   \
  EXACT(__vimax3_##type(a, b, c));   \
  EXACT(__viaddmin_##type(a, b, c)); \
  EXACT(__viaddmax_##type(a, b, c))
#define CHOICE(name)                    \
  EXACT(name##32(a, b, &low));          \
  r.put(#name "32:first", low);         \
  EXACT(name##16x2(a, b, &high, &low)); \
  r.put(#name "16x2:first", 2 * high + low)

__device__ inline void fused_extremes(Recorder& r) {
  const unsigned a = integer_input(r.sample(), 0), b = integer_input(r.sample(), 1),
                 c = integer_input(r.sample(), 2);
  FUSED(s32);
  FUSED(u32);
  FUSED(s16x2);
  FUSED(u16x2);
  FUSED(s32_relu);
  FUSED(s16x2_relu);
  EXACT(__vimin_s32_relu(a, b));
  EXACT(__vimin_s16x2_relu(a, b));
  EXACT(__vimax_s32_relu(a, b));
  EXACT(__vimax_s16x2_relu(a, b));
  bool high, low;
  CHOICE(__vibmin_s);
  CHOICE(__vibmin_u);
  CHOICE(__vibmax_s);
  CHOICE(__vibmax_u);
}

__device__ inline void cache_hints(Recorder& r) {
  const Bits* edge = kIntegerEdges + r.sample() % count_of(kIntegerEdges);
  EXACT(__ldg(edge));
  EXACT(__ldca(edge));
  EXACT(__ldcg(edge));
  EXACT(__ldcs(edge));
  EXACT(__ldlu(edge));
  EXACT(__ldcv(edge));
  short* cell = r.cell<short>();
  __stwb(cell, 1);
  __stcg(cell + 1, 2);
  __stcs(cell + 2, 3);
  __stwt(cell + 3, 4);
  EXACT(cell[0]);
  EXACT(cell[1]);
  EXACT(cell[2]);
  EXACT(cell[3]);
}

}  // namespace conformance
