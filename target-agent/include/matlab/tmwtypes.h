// Stands in for MATLAB's header of this name: the types that generated code is written in.
#pragma once

// NOLINTBEGIN(modernize-use-using,bugprone-macro-parentheses): C includes it too.
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef signed char int8_T;
typedef unsigned char uint8_T;
typedef short int16_T;
typedef unsigned short uint16_T;
typedef int int32_T;
typedef unsigned int uint32_T;
typedef long int64_T;
typedef unsigned long uint64_T;
typedef float real32_T;
typedef double real64_T;

typedef double real_T;
typedef double time_T;
typedef bool boolean_T;
typedef char char_T;
typedef unsigned char uchar_T;
typedef char byte_T;
typedef int int_T;
typedef unsigned int uint_T;
typedef unsigned long ulong_T;

typedef size_t mwSize;
typedef size_t mwIndex;
typedef ptrdiff_t mwSignedIndex;

#define CREAL_T
#define SIL_COMPLEX(part) \
  typedef struct {        \
    part re, im;          \
  } c##part
SIL_COMPLEX(real_T);
SIL_COMPLEX(real32_T);
SIL_COMPLEX(real64_T);
SIL_COMPLEX(int8_T);
SIL_COMPLEX(uint8_T);
SIL_COMPLEX(int16_T);
SIL_COMPLEX(uint16_T);
SIL_COMPLEX(int32_T);
SIL_COMPLEX(uint32_T);
SIL_COMPLEX(int64_T);
SIL_COMPLEX(uint64_T);
#undef SIL_COMPLEX

#define MAX_int8_T ((int8_T)SCHAR_MAX)
#define MIN_int8_T ((int8_T)SCHAR_MIN)
#define MAX_uint8_T ((uint8_T)UCHAR_MAX)
#define MIN_uint8_T ((uint8_T)0)
#define MAX_int16_T ((int16_T)SHRT_MAX)
#define MIN_int16_T ((int16_T)SHRT_MIN)
#define MAX_uint16_T ((uint16_T)USHRT_MAX)
#define MIN_uint16_T ((uint16_T)0)
#define MAX_int32_T INT_MAX
#define MIN_int32_T INT_MIN
#define MAX_uint32_T UINT_MAX
#define MIN_uint32_T 0U
#define MAX_int64_T LONG_MAX
#define MIN_int64_T LONG_MIN
#define MAX_uint64_T ULONG_MAX
#define MIN_uint64_T 0UL
#define MWSIZE_MAX 281474976710655UL
#define MWINDEX_MAX MWSIZE_MAX
// NOLINTEND(modernize-use-using,bugprone-macro-parentheses)
