// CUDA's vector types, with its sizes and alignments, and dim3. Valid as C and as C++.
#pragma once

// Code may test for the toolkit's include guard.
#define __VECTOR_TYPES_H__  // NOLINT(bugprone-reserved-identifier)

// NOLINTBEGIN(modernize-use-using, bugprone-macro-parentheses)
#define SILPIL_VECTOR4(name, T, alignment)                  \
  typedef struct __attribute__((aligned(alignment))) name { \
    T x, y, z, w;                                           \
  } name;

// Two lanes are aligned to their size, and four likewise up to 16 bytes.
#define SILPIL_VECTORS(name, T)                                    \
  typedef struct name##1 {                                         \
    T x;                                                           \
  }                                                                \
  name##1;                                                         \
  typedef struct __attribute__((aligned(2 * sizeof(T)))) name##2 { \
    T x, y;                                                        \
  }                                                                \
  name##2;                                                         \
  typedef struct name##3 {                                         \
    T x, y, z;                                                     \
  }                                                                \
  name##3;                                                         \
  SILPIL_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

// CUDA 13 spells out the alignment of four 64-bit lanes.
#define SILPIL_WIDE_VECTORS(name, T) \
  SILPIL_VECTORS(name, T)            \
  SILPIL_VECTOR4(name##4_16a, T, 16) \
  SILPIL_VECTOR4(name##4_32a, T, 32)

SILPIL_VECTORS(char, signed char)
SILPIL_VECTORS(uchar, unsigned char)
SILPIL_VECTORS(short, short)
SILPIL_VECTORS(ushort, unsigned short)
SILPIL_VECTORS(int, int)
SILPIL_VECTORS(uint, unsigned)
SILPIL_VECTORS(float, float)
SILPIL_WIDE_VECTORS(long, long)
SILPIL_WIDE_VECTORS(ulong, unsigned long)
SILPIL_WIDE_VECTORS(longlong, long long)
SILPIL_WIDE_VECTORS(ulonglong, unsigned long long)
SILPIL_WIDE_VECTORS(double, double)

#undef SILPIL_WIDE_VECTORS
#undef SILPIL_VECTORS
#undef SILPIL_VECTOR4

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 lanes) : x(lanes.x), y(lanes.y), z(lanes.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
  // NOLINTEND(google-explicit-constructor)
#endif
} dim3;
// NOLINTEND(modernize-use-using, bugprone-macro-parentheses)
