// CUDA's qualifiers. In .cu units the toolchain defines __global__, __device__, __shared__ and
// __launch_bounds__ as markers, and rewrites them after preprocessing.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __inline_hint__ inline
// Empty, because the standard library spells __attribute__((__noinline__)).
#define __noinline__
#define __maxnreg__(registers)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

#ifndef __global__
#define __global__
#define __device__
#define __shared__
#define __launch_bounds__(...)
#endif
// NOLINTEND(bugprone-reserved-identifier)
