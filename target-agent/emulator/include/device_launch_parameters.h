// The built-in variables. The worker sets them whenever it changes threads, so to any one thread
// they are constant.
#pragma once

// Code may test for the toolkit's include guard.
#define __DEVICE_LAUNCH_PARAMETERS_H__  // NOLINT(bugprone-reserved-identifier)

#include "vector_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef SILPIL_CPU_UNCHECKED
extern uint3 threadIdx;  // silpil_cpu::sweep_block() sets it too.
#else
extern const uint3 threadIdx;
#endif
extern const uint3 blockIdx;
#ifdef __cplusplus
// g++ takes no type with a constructor for constant, and would call a hook at each read.
extern const uint3 silpil_block_size __asm__("blockDim");
extern const uint3 silpil_grid_size __asm__("gridDim");
}
static const dim3& blockDim = reinterpret_cast<const dim3&>(silpil_block_size);
static const dim3& gridDim = reinterpret_cast<const dim3&>(silpil_grid_size);
#else
extern const dim3 blockDim;
extern const dim3 gridDim;
#endif

static const int warpSize = 32;
