// IEEE half precision: __half and __half2.
#pragma once

// Code may test for the toolkit's include guard.
#define __CUDA_FP16_H__  // NOLINT(bugprone-reserved-identifier)

#define SILPIL_ONE __half
#define SILPIL_TWO __half2
#define SILPIL_ONE_RAW __half_raw
#define SILPIL_TWO_RAW __half2_raw
#define SILPIL_FORMAT silpil_math::HalfFormat
#define SILPIL_WORD half
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define SILPIL_IMPLICIT explicit
#else
#define SILPIL_IMPLICIT
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define SILPIL_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define SILPIL_TWO_OPERATORS
#endif
#include "silpil_cpu/short_float.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;

inline __half2 __half2half2(__half a) { return {a, a}; }
// NOLINTEND(bugprone-reserved-identifier)

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
