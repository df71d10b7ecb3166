// SIMD intrinsics on two 16-bit or four 8-bit lanes of a word, and the fused minima and maxima.
#pragma once

namespace silpil_math {

template <int kBits, bool kSigned>
inline long long lane(unsigned word, int index) {
  const long long value = word >> kBits * index & ((1LL << kBits) - 1);
  return kSigned && value >> (kBits - 1) != 0 ? value - (1LL << kBits) : value;
}

// Lanes of `a` times bytes of `b`, from byte `first` on.
template <int kBits, bool kSigned>
inline long long dot(unsigned a, unsigned b, int first) {
  long long sum = 0;
  for (int i = 0; i < 32 / kBits; ++i) {
    sum += lane<kBits, kSigned>(a, i) * lane<8, kSigned>(b, first + i);
  }
  return sum;
}

enum class Lanewise {
  add,
  subtract,
  saturating_add,
  saturating_subtract,
  distance,
  saturating_distance,
  average,
  halving_add,
  minimum,
  maximum,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
};

inline long long clamped(long long x, long long low, long long high) {
  return x < low ? low : x > high ? high : x;
}

// Comparisons give all ones for true. Saturation is to [low, high].
inline long long combine(Lanewise operation, long long a, long long b, long long low,
                         long long high) {
  switch (operation) {
    case Lanewise::add: return a + b;
    case Lanewise::subtract: return a - b;
    case Lanewise::saturating_add: return clamped(a + b, low, high);
    case Lanewise::saturating_subtract: return clamped(a - b, low, high);
    case Lanewise::distance: return __builtin_llabs(a - b);
    case Lanewise::saturating_distance: return clamped(__builtin_llabs(a - b), low, high);
    case Lanewise::average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Lanewise::halving_add: return (a + b) >> 1;
    case Lanewise::minimum: return a < b ? a : b;
    case Lanewise::maximum: return a > b ? a : b;
    case Lanewise::equal: return a == b ? -1 : 0;
    case Lanewise::unequal: return a != b ? -1 : 0;
    case Lanewise::less: return a < b ? -1 : 0;
    case Lanewise::at_most: return a <= b ? -1 : 0;
    case Lanewise::greater: return a > b ? -1 : 0;
    case Lanewise::at_least: return a >= b ? -1 : 0;
  }
  __builtin_unreachable();
}

template <int kBits, bool kSigned>
inline unsigned lanewise(Lanewise operation, unsigned a, unsigned b) {
  constexpr long long kMask = (1LL << kBits) - 1;
  constexpr long long kLow = kSigned ? -(1LL << (kBits - 1)) : 0;
  unsigned result = 0;
  for (int i = 0; i < 32 / kBits; ++i) {
    const long long value = combine(operation, lane<kBits, kSigned>(a, i),
                                    lane<kBits, kSigned>(b, i), kLow, kLow + kMask);
    result |= static_cast<unsigned>(value & kMask) << kBits * i;
  }
  return result;
}

inline unsigned sum_of_lanes2(unsigned word) { return (word & 0xFFFF) + (word >> 16); }
inline unsigned sum_of_lanes4(unsigned word) {
  return static_cast<unsigned>(dot<8, false>(word, 0x01010101, 0));
}

}  // namespace silpil_math

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)

#define SILPIL_APPLY(kBits, kSigned, operation, a, b) \
  silpil_math::lanewise<kBits, kSigned>(silpil_math::Lanewise::operation, a, b)
#define SILPIL_PACKED(name, n, kSigned, operation)         \
  inline unsigned __v##name##n(unsigned a, unsigned b) {   \
    return SILPIL_APPLY(32 / n, kSigned, operation, a, b); \
  }
#define SILPIL_COMPARISON(name, n, kSigned, operation)                   \
  SILPIL_PACKED(cmp##name, n, kSigned, operation)                        \
  inline unsigned __vset##name##n(unsigned a, unsigned b) {              \
    return __vcmp##name##n(a, b) & (n == 2 ? 0x00010001U : 0x01010101U); \
  }
// `sign` is the letter s or u.
#define SILPIL_PACKED_WITH_SIGN(n, sign, kSigned)                   \
  SILPIL_PACKED(add##sign##s, n, kSigned, saturating_add)           \
  SILPIL_PACKED(sub##sign##s, n, kSigned, saturating_subtract)      \
  SILPIL_PACKED(absdiff##sign, n, kSigned, distance)                \
  SILPIL_PACKED(avg##sign, n, kSigned, average)                     \
  SILPIL_PACKED(min##sign, n, kSigned, minimum)                     \
  SILPIL_PACKED(max##sign, n, kSigned, maximum)                     \
  SILPIL_COMPARISON(lt##sign, n, kSigned, less)                     \
  SILPIL_COMPARISON(le##sign, n, kSigned, at_most)                  \
  SILPIL_COMPARISON(gt##sign, n, kSigned, greater)                  \
  SILPIL_COMPARISON(ge##sign, n, kSigned, at_least)                 \
  inline unsigned __vsad##sign##n(unsigned a, unsigned b) {         \
    return silpil_math::sum_of_lanes##n(__vabsdiff##sign##n(a, b)); \
  }
#define SILPIL_PACKED_FAMILY(n)                                          \
  SILPIL_PACKED_WITH_SIGN(n, s, true)                                    \
  SILPIL_PACKED_WITH_SIGN(n, u, false)                                   \
  SILPIL_PACKED(add, n, false, add)                                      \
  SILPIL_PACKED(sub, n, false, subtract)                                 \
  SILPIL_PACKED(haddu, n, false, halving_add)                            \
  SILPIL_COMPARISON(eq, n, false, equal)                                 \
  SILPIL_COMPARISON(ne, n, false, unequal)                               \
  inline unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }      \
  inline unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); }  \
  inline unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); } \
  inline unsigned __vabsss##n(unsigned a) { return __vmaxs##n(a, __vnegss##n(a)); }
SILPIL_PACKED_FAMILY(2)
SILPIL_PACKED_FAMILY(4)

// `extreme` is min or max. The _relu forms clamp at zero.
#define SILPIL_FUSED(extreme, operation, type, T, kBits, kSigned)                                 \
  inline T __vi##extreme##3_##type(T a, T b, T c) {                                               \
    return SILPIL_APPLY(kBits, kSigned, operation, SILPIL_APPLY(kBits, kSigned, operation, a, b), \
                        c);                                                                       \
  }                                                                                               \
  inline T __viadd##extreme##_##type(T a, T b, T c) {                                             \
    return SILPIL_APPLY(kBits, kSigned, operation, SILPIL_APPLY(kBits, kSigned, add, a, b), c);   \
  }
#define SILPIL_FUSED_RELU(extreme, operation, type, T, kBits)                                 \
  inline T __vi##extreme##_##type##_relu(T a, T b) {                                          \
    return SILPIL_APPLY(kBits, true, maximum, SILPIL_APPLY(kBits, true, operation, a, b), 0); \
  }                                                                                           \
  inline T __vi##extreme##3_##type##_relu(T a, T b, T c) {                                    \
    return SILPIL_APPLY(kBits, true, maximum, __vi##extreme##3_##type(a, b, c), 0);           \
  }                                                                                           \
  inline T __viadd##extreme##_##type##_relu(T a, T b, T c) {                                  \
    return SILPIL_APPLY(kBits, true, maximum, __viadd##extreme##_##type(a, b, c), 0);         \
  }
// These also tell, for each lane, whether the first operand was chosen.
#define SILPIL_CHOICE(extreme, operation, sign, T, kSigned)                                      \
  inline T __vib##extreme##_##sign##32(T a, T b, bool* first) {                                  \
    const T chosen = SILPIL_APPLY(32, kSigned, operation, a, b);                                 \
    *first = chosen == a;                                                                        \
    return chosen;                                                                               \
  }                                                                                              \
  inline unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned chosen = SILPIL_APPLY(16, kSigned, operation, a, b);                          \
    *high = (chosen ^ a) >> 16 == 0;                                                             \
    *low = (chosen ^ a) << 16 == 0;                                                              \
    return chosen;                                                                               \
  }
#define SILPIL_FUSED_FAMILY(extreme, operation)                \
  SILPIL_FUSED(extreme, operation, s32, int, 32, true)         \
  SILPIL_FUSED(extreme, operation, u32, unsigned, 32, false)   \
  SILPIL_FUSED(extreme, operation, s16x2, unsigned, 16, true)  \
  SILPIL_FUSED(extreme, operation, u16x2, unsigned, 16, false) \
  SILPIL_FUSED_RELU(extreme, operation, s32, int, 32)          \
  SILPIL_FUSED_RELU(extreme, operation, s16x2, unsigned, 16)   \
  SILPIL_CHOICE(extreme, operation, s, int, true)              \
  SILPIL_CHOICE(extreme, operation, u, unsigned, false)
SILPIL_FUSED_FAMILY(min, minimum)
SILPIL_FUSED_FAMILY(max, maximum)

#undef SILPIL_FUSED_FAMILY
#undef SILPIL_CHOICE
#undef SILPIL_FUSED_RELU
#undef SILPIL_FUSED
#undef SILPIL_PACKED_FAMILY
#undef SILPIL_PACKED_WITH_SIGN
#undef SILPIL_COMPARISON
#undef SILPIL_PACKED
#undef SILPIL_APPLY

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
