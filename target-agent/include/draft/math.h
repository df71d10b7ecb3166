// What kernels take from the C and C++ libraries, which NVRTC lacks. The other headers here are
// names for this one. A kernel that needs more is left to nvcc.
#pragma once

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using intptr_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using uintptr_t = unsigned long;

#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define FLT_EPSILON 1.1920928955078125e-7F
#define FLT_MAX 3.4028234663852886e38F
#define FLT_MIN 1.1754943508222875e-38F
#define DBL_EPSILON 2.220446049250313e-16
#define DBL_MAX 1.7976931348623157e308
#define DBL_MIN 2.2250738585072014e-308
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#define M_PI 3.141592653589793

namespace std {
using ::abs, ::atan2, ::ceil, ::cos, ::exp, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::log, ::pow;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::ptrdiff_t, ::size_t;
using ::sin, ::sqrt, ::tanh;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t;
}  // namespace std
