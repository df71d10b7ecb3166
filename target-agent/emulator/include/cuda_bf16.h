// bfloat16, the top half of a float: __nv_bfloat16 and __nv_bfloat162.
#pragma once

// Code may test for the toolkit's include guard.
#define __CUDA_BF16_H__  // NOLINT(bugprone-reserved-identifier)

#include "cuda_fp16.h"

#define SILPIL_ONE __nv_bfloat16
#define SILPIL_TWO __nv_bfloat162
#define SILPIL_ONE_RAW __nv_bfloat16_raw
#define SILPIL_TWO_RAW __nv_bfloat162_raw
#define SILPIL_FORMAT silpil_math::Bfloat16Format
#define SILPIL_WORD bfloat16
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define SILPIL_IMPLICIT explicit
#else
#define SILPIL_IMPLICIT
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define SILPIL_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define SILPIL_TWO_OPERATORS
#endif
#include "silpil_cpu/short_float.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }
// NOLINTEND(bugprone-reserved-identifier)

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
