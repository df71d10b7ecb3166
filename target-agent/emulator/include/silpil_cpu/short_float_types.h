// Part of short_float.h: the types.

// NOLINTBEGIN(bugprone-reserved-identifier, google-explicit-constructor)

struct SILPIL_ONE_RAW {
  unsigned short x;
};

struct alignas(4) SILPIL_TWO_RAW {
  unsigned short x, y;
};

struct SILPIL_ONE {
  using Format = SILPIL_FORMAT;

  SILPIL_ONE() = default;

  // Volatile values are read and written by way of the raw type.
  constexpr SILPIL_ONE(SILPIL_ONE_RAW raw) : __x(raw.x) {}
  constexpr operator SILPIL_ONE_RAW() const { return {__x}; }
  operator SILPIL_ONE_RAW() const volatile { return {__x}; }
  SILPIL_ONE& operator=(const SILPIL_ONE_RAW& raw) { return *this = SILPIL_ONE(raw); }
  void operator=(const SILPIL_ONE_RAW& raw) volatile { __x = raw.x; }

  SILPIL_IMPLICIT SILPIL_ONE(float x) : __x(silpil_math::narrow<Format>(x)) {}
  SILPIL_IMPLICIT SILPIL_ONE(double x) : SILPIL_ONE(silpil_math::odd_float(x)) {}
  SILPIL_IMPLICIT operator float() const { return Format::widen(__x); }
  SILPIL_IMPLICIT constexpr operator bool() const { return (__x & 0x7FFF) != 0; }

  // From the other 16-bit type.
  template <class Other, class = typename Other::Format>
  explicit SILPIL_ONE(Other x) : SILPIL_ONE(static_cast<float>(x)) {}

#define SILPIL_TO(Integer)                                                      \
  SILPIL_IMPLICIT operator Integer() const {                                    \
    return silpil_math::to_integer<Integer>(Format::widen(__x), FE_TOWARDZERO); \
  }
#define SILPIL_FROM_AND_TO(Integer)                                                           \
  SILPIL_IMPLICIT SILPIL_ONE(Integer x) : SILPIL_ONE(silpil_math::odd_float_of_integer(x)) {} \
  SILPIL_TO(Integer)
  SILPIL_TO(char)
  SILPIL_TO(signed char)
  SILPIL_TO(unsigned char)
  SILPIL_FROM_AND_TO(short)
  SILPIL_FROM_AND_TO(unsigned short)
  SILPIL_FROM_AND_TO(int)
  SILPIL_FROM_AND_TO(unsigned)
  SILPIL_FROM_AND_TO(long)
  SILPIL_FROM_AND_TO(unsigned long)
  SILPIL_FROM_AND_TO(long long)
  SILPIL_FROM_AND_TO(unsigned long long)
#undef SILPIL_FROM_AND_TO
#undef SILPIL_TO

 protected:
  unsigned short __x;
};

struct alignas(4) SILPIL_TWO {
  SILPIL_ONE x, y;

  SILPIL_TWO() = default;
  constexpr SILPIL_TWO(SILPIL_ONE low, SILPIL_ONE high) : x(low), y(high) {}
  constexpr SILPIL_TWO(SILPIL_TWO_RAW raw) : x(SILPIL_ONE_RAW{raw.x}), y(SILPIL_ONE_RAW{raw.y}) {}
  operator SILPIL_TWO_RAW() const { return silpil_math::bit_cast<SILPIL_TWO_RAW>(*this); }
};

// NOLINTEND(bugprone-reserved-identifier, google-explicit-constructor)
