// Part of short_float.h: conversions, and moves between the lanes of pairs.

// NOLINTBEGIN(bugprone-reserved-identifier)

inline unsigned short SILPIL_NAME(__, _as_ushort)(SILPIL_ONE a) {
  return silpil_math::bit_cast<unsigned short>(a);
}
inline short SILPIL_NAME(__, _as_short)(SILPIL_ONE a) { return silpil_math::bit_cast<short>(a); }
inline SILPIL_ONE SILPIL_NAME(__ushort_as_, )(unsigned short bits) { return SILPIL_ONE_RAW{bits}; }
inline SILPIL_ONE SILPIL_NAME(__short_as_, )(short bits) {
  return SILPIL_ONE_RAW{static_cast<unsigned short>(bits)};
}

inline float SILPIL_NAME(__, 2float)(SILPIL_ONE a) { return static_cast<float>(a); }
inline SILPIL_ONE SILPIL_NAME(__float2, )(float x) { return SILPIL_ONE(x); }
inline SILPIL_ONE SILPIL_NAME(__double2, )(double x) { return SILPIL_ONE(x); }
inline signed char SILPIL_NAME(__, 2char_rz)(SILPIL_ONE a) { return static_cast<signed char>(a); }
inline unsigned char SILPIL_NAME(__, 2uchar_rz)(SILPIL_ONE a) {
  return static_cast<unsigned char>(a);
}

#define SILPIL_FROM_FLOAT(suffix, direction, prefix)                         \
  inline SILPIL_ONE SILPIL_NAME(prefix, _##suffix)(float x) {                \
    return SILPIL_ONE_RAW{silpil_math::narrow<SILPIL_FORMAT>(x, direction)}; \
  }
#define SILPIL_WITH_INTEGER(suffix, direction, word, Integer)                      \
  inline SILPIL_ONE SILPIL_NAME(__##word##2, _##suffix)(Integer x) {               \
    return SILPIL_NAME(__float2, _##suffix)(silpil_math::odd_float_of_integer(x)); \
  }                                                                                \
  inline Integer SILPIL_NAME(__, 2##word##_##suffix)(SILPIL_ONE a) {               \
    return silpil_math::to_integer<Integer>(static_cast<float>(a), direction);     \
  }
SILPIL_EACH_ROUNDING(SILPIL_FROM_FLOAT, __float2)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, short, short)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, ushort, unsigned short)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, int, int)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, uint, unsigned)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, ll, long long)
SILPIL_EACH_ROUNDING(SILPIL_WITH_INTEGER, ull, unsigned long long)
#undef SILPIL_WITH_INTEGER
#undef SILPIL_FROM_FLOAT

inline SILPIL_TWO SILPIL_NAME(make_, 2)(SILPIL_ONE low, SILPIL_ONE high) { return {low, high}; }
inline SILPIL_TWO SILPIL_NAME(__halves2, 2)(SILPIL_ONE low, SILPIL_ONE high) { return {low, high}; }
inline SILPIL_TWO SILPIL_NAME(__floats2, 2_rn)(float low, float high) {
  return {SILPIL_ONE(low), SILPIL_ONE(high)};
}
inline SILPIL_TWO SILPIL_NAME(__float2, 2_rn)(float x) { return {SILPIL_ONE(x), SILPIL_ONE(x)}; }
inline SILPIL_TWO SILPIL_NAME(__float22, 2_rn)(float2 a) {
  return {SILPIL_ONE(a.x), SILPIL_ONE(a.y)};
}

inline float __low2float(SILPIL_TWO a) { return static_cast<float>(a.x); }
inline float __high2float(SILPIL_TWO a) { return static_cast<float>(a.y); }
inline float2 SILPIL_NAME(__, 22float2)(SILPIL_TWO a) { return {__low2float(a), __high2float(a)}; }

inline SILPIL_ONE SILPIL_NAME(__low2, )(SILPIL_TWO a) { return a.x; }
inline SILPIL_ONE SILPIL_NAME(__high2, )(SILPIL_TWO a) { return a.y; }
inline SILPIL_TWO SILPIL_NAME(__low2, 2)(SILPIL_TWO a) { return {a.x, a.x}; }
inline SILPIL_TWO SILPIL_NAME(__high2, 2)(SILPIL_TWO a) { return {a.y, a.y}; }
inline SILPIL_TWO SILPIL_NAME(__lows2, 2)(SILPIL_TWO a, SILPIL_TWO b) { return {a.x, b.x}; }
inline SILPIL_TWO SILPIL_NAME(__highs2, 2)(SILPIL_TWO a, SILPIL_TWO b) { return {a.y, b.y}; }
inline SILPIL_TWO __lowhigh2highlow(SILPIL_TWO a) { return {a.y, a.x}; }

// NOLINTEND(bugprone-reserved-identifier)
