// make_float4 and its relatives. Valid as C and as C++.
#pragma once

// Code may test for the toolkit's include guard.
#define __VECTOR_FUNCTIONS_H__  // NOLINT(bugprone-reserved-identifier)

#include "vector_types.h"

#define SILPIL_MAKER(type, parameters, ...)   \
  static inline type make_##type parameters { \
    const type lanes = {__VA_ARGS__};         \
    return lanes;                             \
  }

#define SILPIL_MAKERS(name, T)                    \
  SILPIL_MAKER(name##1, (T x), x)                 \
  SILPIL_MAKER(name##2, (T x, T y), x, y)         \
  SILPIL_MAKER(name##3, (T x, T y, T z), x, y, z) \
  SILPIL_MAKER(name##4, (T x, T y, T z, T w), x, y, z, w)

#define SILPIL_WIDE_MAKERS(name, T)                           \
  SILPIL_MAKERS(name, T)                                      \
  SILPIL_MAKER(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
  SILPIL_MAKER(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

SILPIL_MAKERS(char, signed char)
SILPIL_MAKERS(uchar, unsigned char)
SILPIL_MAKERS(short, short)
SILPIL_MAKERS(ushort, unsigned short)
SILPIL_MAKERS(int, int)
SILPIL_MAKERS(uint, unsigned)
SILPIL_MAKERS(float, float)
SILPIL_WIDE_MAKERS(long, long)
SILPIL_WIDE_MAKERS(ulong, unsigned long)
SILPIL_WIDE_MAKERS(longlong, long long)
SILPIL_WIDE_MAKERS(ulonglong, unsigned long long)
SILPIL_WIDE_MAKERS(double, double)

#undef SILPIL_WIDE_MAKERS
#undef SILPIL_MAKERS
#undef SILPIL_MAKER
