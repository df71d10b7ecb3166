// Included before every .cu unit, as nvcc does with its own.
#pragma once

// Code may test for the toolkit's include guard.
#define __CUDA_RUNTIME_H__  // NOLINT(bugprone-reserved-identifier)

#include "cuda_runtime_api.h"
#include "vector_functions.h"
#include "vector_types.h"

#ifdef __cplusplus
#include "silpil_cpu/launch.h"
#include "silpil_cpu/overloads.h"
#include "silpil_cpu/refused.h"
#endif

#ifdef __CUDACC__
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

#include "device_launch_parameters.h"
#include "silpil_cpu/atomics.h"
#include "silpil_cpu/block.h"
#include "silpil_cpu/branches.h"
#include "silpil_cpu/intrinsics.h"
#include "silpil_cpu/math.h"
#include "silpil_cpu/warp.h"
#endif
