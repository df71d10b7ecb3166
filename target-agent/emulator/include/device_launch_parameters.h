// The built-in variables. The worker sets them whenever it changes threads, so to any one thread
// they are constant.
#pragma once

#include "vector_types.h"

#ifdef __cplusplus
extern "C" {
#endif
extern const uint3 threadIdx;
extern const uint3 blockIdx;
extern const dim3 blockDim;
extern const dim3 gridDim;
#ifdef __cplusplus
}
#endif

static const int warpSize = 32;
