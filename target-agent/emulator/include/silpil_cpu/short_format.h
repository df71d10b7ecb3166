// The bits of half and bfloat16: exact widening to float, and correctly rounded narrowing.
#pragma once

#include "bit_cast.h"
#include "rounding.h"

namespace silpil_math {

// The only NaN that the GPU's 16-bit operations produce.
constexpr unsigned short kShortNan = 0x7FFF;

struct HalfFormat {
  static float widen(unsigned short bits) {
    const unsigned magnitude = bits & 0x7FFFU;
    unsigned wide = (magnitude << 13) + kRebias;
    if (magnitude >= 0x7C00) wide += kRebias;
    if (magnitude < 0x400) wide = bit_cast<unsigned>(static_cast<float>(magnitude) / (1 << 24));
    return bit_cast<float>(wide | (bits & 0x8000U) << 16);
  }

  // `wide` is the bits of a float that is neither negative nor NaN.
  static unsigned nearest(unsigned wide) {
    const float x = bit_cast<float>(wide);
    if (x >= 65520) return 0x7C00;
    // The last place of 0.5f is worth half's smallest subnormal.
    if (x < 1.0F / (1 << 14)) return bit_cast<unsigned>(x + 0.5F) - bit_cast<unsigned>(0.5F);
    return (wide - kRebias + 0xFFF + (wide >> 13 & 1)) >> 13;
  }

  static constexpr unsigned kRebias = (127 - 15) << 23;
};

struct Bfloat16Format {
  static float widen(unsigned short bits) { return bit_cast<float>(unsigned{bits} << 16); }
  static unsigned nearest(unsigned wide) { return (wide + 0x7FFF + (wide >> 16 & 1)) >> 16; }
};

template <class Format>
inline unsigned short narrow(float x, int direction = FE_TONEAREST) {
  if (__builtin_isnan(x)) return kShortNan;
  const unsigned sign = bit_cast<unsigned>(x) >> 16 & 0x8000;
  unsigned magnitude = Format::nearest(bit_cast<unsigned>(x) & 0x7FFFFFFF);
  if (direction != FE_TONEAREST) {
    const bool outward = direction == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
    const float rounded = Format::widen(magnitude);
    if (outward && rounded < __builtin_fabsf(x)) ++magnitude;
    if (!outward && rounded > __builtin_fabsf(x)) --magnitude;
  }
  return static_cast<unsigned short>(sign | magnitude);
}

// Rounding to odd picks, for an inexact value, the neighbour whose last bit is set. Rounding that
// to a format at least two bits narrower gives the same as rounding the exact value once.
inline float odd_float(double x) {
  const float rounded = static_cast<float>(x);
  if (rounded == x || __builtin_isnan(x)) return rounded;
  const unsigned overshot = __builtin_fabsf(rounded) > __builtin_fabs(x) ? 1 : 0;
  return bit_cast<float>((bit_cast<unsigned>(rounded) - overshot) | 1);
}

template <class Integer>
inline float odd_float_of_integer(Integer x) {
  const bool negative = x < 1 && x != 0;
  unsigned long long magnitude = negative ? 0ULL - x : x;
  if (magnitude >> 53 != 0 && (magnitude & 0x7FF) != 0) magnitude = (magnitude & ~0x7FFULL) | 0x800;
  const float rounded = odd_float(static_cast<double>(magnitude));
  return negative ? -rounded : rounded;
}

// a * b + c for widened 16-bit operands. The product is exact in double, and Knuth's two-sum
// recovers what the addition loses.
inline float odd_multiply_add(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double kept = sum - product;
  const double lost = (product - (sum - kept)) + (c - kept);
  if (lost == 0 || !__builtin_isfinite(sum)) return odd_float(sum);
  const unsigned overshot = (lost < 0) != (sum < 0) ? 1 : 0;
  return odd_float(bit_cast<double>((bit_cast<unsigned long long>(sum) - overshot) | 1));
}

}  // namespace silpil_math
