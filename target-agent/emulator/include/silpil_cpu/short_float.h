// A 16-bit floating-point type, its pair, and all their functions. cuda_fp16.h and cuda_bf16.h
// each include this file, which is why it has no guard, after defining:
//
//   SILPIL_ONE, SILPIL_TWO          the type and its pair
//   SILPIL_ONE_RAW, SILPIL_TWO_RAW  their plain counterparts
//   SILPIL_FORMAT                   a format of short_format.h
//   SILPIL_WORD                     how names spell the type: half or bfloat16
//   SILPIL_IMPLICIT                 empty, or `explicit` to turn implicit conversions off
//   SILPIL_ONE_OPERATORS, SILPIL_TWO_OPERATORS  only if operators are wanted

#include <math.h>

#include "../vector_functions.h"
#include "atomics.h"
#include "cache_hints.h"
#include "extremes.h"
#include "short_format.h"
#include "warp.h"

// SILPIL_NAME(__float2, _rn) is __float2half_rn or __float2bfloat16_rn.
#define SILPIL_PASTE(before, word, after) before##word##after
#define SILPIL_EXPAND(before, word, after) SILPIL_PASTE(before, word, after)
#define SILPIL_NAME(before, after) SILPIL_EXPAND(before, SILPIL_WORD, after)

#include "short_float_types.h"

#include "short_float_conversions.h"

#include "short_float_operations.h"

#undef SILPIL_NAME
#undef SILPIL_EXPAND
#undef SILPIL_PASTE
#undef SILPIL_ONE
#undef SILPIL_TWO
#undef SILPIL_ONE_RAW
#undef SILPIL_TWO_RAW
#undef SILPIL_FORMAT
#undef SILPIL_WORD
#undef SILPIL_IMPLICIT
#undef SILPIL_ONE_OPERATORS
#undef SILPIL_TWO_OPERATORS
