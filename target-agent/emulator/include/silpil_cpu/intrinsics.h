// Integer, conversion and memory intrinsics.
#pragma once

#include "../vector_types.h"
#include "bit_cast.h"
#include "cache_hints.h"
#include "packed_integers.h"
#include "rounding.h"

// NOLINTBEGIN(bugprone-reserved-identifier)

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555ULL) << 1 | (x >> 1 & 0x5555555555555555ULL);
  x = (x & 0x3333333333333333ULL) << 2 | (x >> 2 & 0x3333333333333333ULL);
  x = (x & 0x0F0F0F0F0F0F0F0FULL) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0FULL);
  return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

// The position of the `offset`th set bit, counting up or down from `base`; all ones if none.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step) {
    if ((mask >> position & 1) != 0) offset -= step;
    if (offset == 0) return position;
  }
  return ~0U;
}

namespace silpil_math {

inline unsigned long long joined(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}

}  // namespace silpil_math

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const unsigned chosen = selectors >> 4 * byte & 7;
    result |= static_cast<unsigned>(silpil_math::joined(low, high) >> 8 * chosen & 0xFF)
              << 8 * byte;
  }
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(silpil_math::joined(low, high) << (shift < 32 ? shift : 32) >> 32);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(silpil_math::joined(low, high) >> (shift < 32 ? shift : 32));
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mul24(int a, int b) {
  return static_cast<int>(silpil_math::lane<24, true>(a, 0) * silpil_math::lane<24, true>(b, 0));
}
inline int __mulhi(int a, int b) { return static_cast<int>(1LL * a * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(1ULL * a * b >> 32);
}
inline long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(static_cast<__int128_t>(a) * b >> 64);
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(a) * b >> 64);
}

inline int __hadd(int a, int b) { return static_cast<int>((0LL + a + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((1LL + a + b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) {
  return static_cast<unsigned>((0LL + a + b) >> 1);
}
inline unsigned __urhadd(unsigned a, unsigned b) {
  return static_cast<unsigned>((1LL + a + b) >> 1);
}
inline unsigned __sad(int a, int b, unsigned sum) { return a > b ? sum + a - b : sum + b - a; }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return a > b ? sum + a - b : sum + b - a;
}

inline int __float_as_int(float x) { return silpil_math::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return silpil_math::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return silpil_math::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return silpil_math::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return silpil_math::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return silpil_math::bit_cast<double>(x); }
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return silpil_math::bit_cast<double>(silpil_math::joined(low, high));
}

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#define SILPIL_TO_INTEGER(suffix, direction, name, From, To) \
  inline To name##_##suffix(From x) { return silpil_math::to_integer<To>(x, direction); }
#define SILPIL_TO_REAL(suffix, direction, name, From, To)                \
  inline To name##_##suffix(From x) {                                    \
    const silpil_math::RoundingScope<direction> scope;                   \
    return silpil_math::pinned(static_cast<To>(silpil_math::pinned(x))); \
  }
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __float2int, float, int)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __float2uint, float, unsigned)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __float2ll, float, long long)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __float2ull, float, unsigned long long)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __double2int, double, int)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __double2uint, double, unsigned)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __double2ll, double, long long)
SILPIL_EACH_ROUNDING(SILPIL_TO_INTEGER, __double2ull, double, unsigned long long)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __int2float, int, float)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __uint2float, unsigned, float)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __ll2float, long long, float)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __ull2float, unsigned long long, float)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __ll2double, long long, double)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __ull2double, unsigned long long, double)
SILPIL_EACH_ROUNDING(SILPIL_TO_REAL, __double2float, double, float)
#undef SILPIL_TO_REAL
#undef SILPIL_TO_INTEGER

// Dot products of packed bytes, or of two shorts with the low or high two bytes, added to `sum`.
#define SILPIL_DOT_PRODUCTS(T, kSigned, Bytes4, Shorts2)                             \
  inline T __dp4a(T a, T b, T sum) {                                                 \
    return static_cast<T>(sum + silpil_math::dot<8, kSigned>(a, b, 0));              \
  }                                                                                  \
  inline T __dp2a_lo(T a, T b, T sum) {                                              \
    return static_cast<T>(sum + silpil_math::dot<16, kSigned>(a, b, 0));             \
  }                                                                                  \
  inline T __dp2a_hi(T a, T b, T sum) {                                              \
    return static_cast<T>(sum + silpil_math::dot<16, kSigned>(a, b, 2));             \
  }                                                                                  \
  inline T __dp4a(Bytes4 a, Bytes4 b, T sum) {                                       \
    return __dp4a(silpil_math::bit_cast<T>(a), silpil_math::bit_cast<T>(b), sum);    \
  }                                                                                  \
  inline T __dp2a_lo(Shorts2 a, Bytes4 b, T sum) {                                   \
    return __dp2a_lo(silpil_math::bit_cast<T>(a), silpil_math::bit_cast<T>(b), sum); \
  }                                                                                  \
  inline T __dp2a_hi(Shorts2 a, Bytes4 b, T sum) {                                   \
    return __dp2a_hi(silpil_math::bit_cast<T>(a), silpil_math::bit_cast<T>(b), sum); \
  }
SILPIL_DOT_PRODUCTS(int, true, char4, short2)
SILPIL_DOT_PRODUCTS(unsigned, false, uchar4, ushort2)
#undef SILPIL_DOT_PRODUCTS

// NOLINTEND(bugprone-reserved-identifier)
