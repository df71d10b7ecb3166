// Part of short_float.h: arithmetic, comparisons, math, shuffles and atomics.
//
// float has more than twice the bits of either type, so + - * / in float, rounded again, are
// correctly rounded.

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)

// Each defines `one` by an expression in the floats x, y and z, and `two` for both lanes.
#define SILPIL_UNARY(one, two, expression) \
  inline SILPIL_ONE one(SILPIL_ONE a) {    \
    const float x = static_cast<float>(a); \
    return SILPIL_ONE(expression);         \
  }                                        \
  inline SILPIL_TWO two(SILPIL_TWO a) { return {one(a.x), one(a.y)}; }
#define SILPIL_BINARY(one, two, expression)                           \
  inline SILPIL_ONE one(SILPIL_ONE a, SILPIL_ONE b) {                 \
    const float x = static_cast<float>(a), y = static_cast<float>(b); \
    return SILPIL_ONE(expression);                                    \
  }                                                                   \
  inline SILPIL_TWO two(SILPIL_TWO a, SILPIL_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define SILPIL_FUSED(one, two, expression)                                                      \
  inline SILPIL_ONE one(SILPIL_ONE a, SILPIL_ONE b, SILPIL_ONE c) {                             \
    const float x = silpil_math::odd_multiply_add(static_cast<float>(a), static_cast<float>(b), \
                                                  static_cast<float>(c));                       \
    return SILPIL_ONE(expression);                                                              \
  }                                                                                             \
  inline SILPIL_TWO two(SILPIL_TWO a, SILPIL_TWO b, SILPIL_TWO c) {                             \
    return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)};                                            \
  }

#define SILPIL_ARITHMETIC(name, op)            \
  SILPIL_BINARY(name, name##2, x op y)         \
  SILPIL_BINARY(name##_rn, name##2_rn, x op y) \
  SILPIL_BINARY(name##_sat, name##2_sat, silpil_math::saturated(x op y))
SILPIL_ARITHMETIC(__hadd, +)
SILPIL_ARITHMETIC(__hsub, -)
SILPIL_ARITHMETIC(__hmul, *)
SILPIL_BINARY(__hdiv, __h2div, x / y)
SILPIL_BINARY(__hmin, __hmin2, silpil_math::lesser(x, y))
SILPIL_BINARY(__hmax, __hmax2, silpil_math::greater(x, y))
SILPIL_BINARY(__hmin_nan, __hmin2_nan,
              __builtin_isunordered(x, y) ? NAN : silpil_math::lesser(x, y))
SILPIL_BINARY(__hmax_nan, __hmax2_nan,
              __builtin_isunordered(x, y) ? NAN : silpil_math::greater(x, y))
SILPIL_FUSED(__hfma, __hfma2, x)
SILPIL_FUSED(__hfma_sat, __hfma2_sat, silpil_math::saturated(x))
SILPIL_FUSED(__hfma_relu, __hfma2_relu, x <= 0 ? 0 : x)

// a * b + c for complex numbers held as pairs.
inline SILPIL_TWO __hcmadd(SILPIL_TWO a, SILPIL_TWO b, SILPIL_TWO c) {
  return {__hfma(SILPIL_ONE(-__high2float(a)), b.y, __hfma(a.x, b.x, c.x)),
          __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

SILPIL_UNARY(__hneg, __hneg2, -x)
SILPIL_UNARY(__habs, __habs2, fabsf(x))
SILPIL_UNARY(hceil, h2ceil, ceilf(x))
SILPIL_UNARY(hfloor, h2floor, floorf(x))
SILPIL_UNARY(hrint, h2rint, rintf(x))
SILPIL_UNARY(htrunc, h2trunc, truncf(x))
SILPIL_UNARY(hrcp, h2rcp, 1 / x)
SILPIL_UNARY(hsqrt, h2sqrt, sqrtf(x))
SILPIL_UNARY(hrsqrt, h2rsqrt, 1 / sqrt(double{x}))
SILPIL_UNARY(hexp, h2exp, exp(double{x}))
SILPIL_UNARY(hexp2, h2exp2, exp2(double{x}))
SILPIL_UNARY(hexp10, h2exp10, pow(10.0, double{x}))
SILPIL_UNARY(hlog, h2log, log(double{x}))
SILPIL_UNARY(hlog2, h2log2, log2(double{x}))
SILPIL_UNARY(hlog10, h2log10, log10(double{x}))
SILPIL_UNARY(hsin, h2sin, sin(double{x}))
SILPIL_UNARY(hcos, h2cos, cos(double{x}))
SILPIL_UNARY(htanh, h2tanh, tanh(double{x}))
SILPIL_UNARY(htanh_approx, h2tanh_approx, tanh(double{x}))

inline bool __hisnan(SILPIL_ONE a) { return __builtin_isnan(static_cast<float>(a)); }
inline int __hisinf(SILPIL_ONE a) { return __builtin_isinf_sign(static_cast<float>(a)); }
inline SILPIL_TWO __hisnan2(SILPIL_TWO a) {
  return {SILPIL_ONE(__hisnan(a.x) ? 1.0F : 0.0F), SILPIL_ONE(__hisnan(a.y) ? 1.0F : 0.0F)};
}

// Pairs compare to ones and zeros, to a mask, or to whether both lanes hold. The names that end
// in u also hold where an operand is NaN.
#define SILPIL_COMPARISON(name, expression)                                               \
  inline bool __h##name(SILPIL_ONE a, SILPIL_ONE b) {                                     \
    const float x = static_cast<float>(a), y = static_cast<float>(b);                     \
    return expression;                                                                    \
  }                                                                                       \
  inline SILPIL_TWO __h##name##2(SILPIL_TWO a, SILPIL_TWO b) {                            \
    return {SILPIL_ONE(__h##name(a.x, b.x) ? 1.0F : 0.0F),                                \
            SILPIL_ONE(__h##name(a.y, b.y) ? 1.0F : 0.0F)};                               \
  }                                                                                       \
  inline unsigned __h##name##2_mask(SILPIL_TWO a, SILPIL_TWO b) {                         \
    return (__h##name(a.x, b.x) ? 0xFFFFU : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000U : 0); \
  }                                                                                       \
  inline bool __hb##name##2(SILPIL_TWO a, SILPIL_TWO b) { return __h##name##2_mask(a, b) == ~0U; }
SILPIL_COMPARISON(eq, x == y)
SILPIL_COMPARISON(ne, __builtin_islessgreater(x, y))
SILPIL_COMPARISON(lt, x < y)
SILPIL_COMPARISON(le, x <= y)
SILPIL_COMPARISON(gt, x > y)
SILPIL_COMPARISON(ge, x >= y)
SILPIL_COMPARISON(equ, !__builtin_islessgreater(x, y))
SILPIL_COMPARISON(neu, x != y)
SILPIL_COMPARISON(ltu, !(x >= y))
SILPIL_COMPARISON(leu, !(x > y))
SILPIL_COMPARISON(gtu, !(x <= y))
SILPIL_COMPARISON(geu, !(x < y))

#define SILPIL_OPERATOR(T, op, function)                                  \
  inline T operator op(const T& a, const T& b) { return function(a, b); } \
  inline T& operator op##=(T& a, const T& b) { return a = function(a, b); }
#define SILPIL_STEP(T, twice, op, one)                    \
  inline T& operator twice(T& a) { return a = a op one; } \
  inline T operator twice(T& a, int) {                    \
    const T before = a;                                   \
    a = a op one;                                         \
    return before;                                        \
  }
// `n` is empty or 2, and `h` starts the names of comparisons.
#define SILPIL_OPERATORS(T, n, h, divide, one)                               \
  SILPIL_OPERATOR(T, +, __hadd##n)                                           \
  SILPIL_OPERATOR(T, -, __hsub##n)                                           \
  SILPIL_OPERATOR(T, *, __hmul##n)                                           \
  SILPIL_OPERATOR(T, /, divide)                                              \
  SILPIL_STEP(T, ++, +, one)                                                 \
  SILPIL_STEP(T, --, -, one)                                                 \
  inline T operator+(const T& a) { return a; }                               \
  inline T operator-(const T& a) { return __hneg##n(a); }                    \
  inline bool operator==(const T& a, const T& b) { return h##eq##n(a, b); }  \
  inline bool operator!=(const T& a, const T& b) { return h##neu##n(a, b); } \
  inline bool operator<(const T& a, const T& b) { return h##lt##n(a, b); }   \
  inline bool operator<=(const T& a, const T& b) { return h##le##n(a, b); }  \
  inline bool operator>(const T& a, const T& b) { return h##gt##n(a, b); }   \
  inline bool operator>=(const T& a, const T& b) { return h##ge##n(a, b); }
#ifdef SILPIL_ONE_OPERATORS
SILPIL_OPERATORS(SILPIL_ONE, , __h, __hdiv, SILPIL_ONE(1.0F))
#endif
#ifdef SILPIL_TWO_OPERATORS
SILPIL_OPERATORS(SILPIL_TWO, 2, __hb, __h2div, SILPIL_NAME(__float2, 2_rn)(1))
#endif

#define SILPIL_SHUFFLE(name, Lane, T, Bits)                                                  \
  inline T name(unsigned mask, T value, Lane lane, int width = 32, SILPIL_SITE) {            \
    const unsigned bits = silpil_math::bit_cast<Bits>(value);                                \
    return silpil_math::bit_cast<T>(static_cast<Bits>(name(mask, bits, lane, width, site))); \
  }
#define SILPIL_COLLECTIVES(T, Bits, add)                                               \
  SILPIL_SHUFFLE(__shfl_sync, int, T, Bits)                                            \
  SILPIL_SHUFFLE(__shfl_up_sync, unsigned, T, Bits)                                    \
  SILPIL_SHUFFLE(__shfl_down_sync, unsigned, T, Bits)                                  \
  SILPIL_SHUFFLE(__shfl_xor_sync, int, T, Bits)                                        \
  __attribute__((always_inline)) inline T atomicAdd(T* address, T value) {             \
    using silpil_math::bit_cast;                                                       \
    const auto update = [value](Bits old) {                                            \
      return bit_cast<Bits>(add(bit_cast<T>(old), value));                             \
    };                                                                                 \
    return bit_cast<T>(silpil_cpu::atomic_update(reinterpret_cast<Bits*>(address),     \
                                                 silpil_cpu::Scope::kDevice, update)); \
  }
SILPIL_COLLECTIVES(SILPIL_ONE, unsigned short, __hadd)
SILPIL_COLLECTIVES(SILPIL_TWO, unsigned, __hadd2)

#undef SILPIL_COLLECTIVES
#undef SILPIL_SHUFFLE
#undef SILPIL_OPERATORS
#undef SILPIL_STEP
#undef SILPIL_OPERATOR
#undef SILPIL_COMPARISON
#undef SILPIL_ARITHMETIC
#undef SILPIL_FUSED
#undef SILPIL_BINARY
#undef SILPIL_UNARY

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
