// What generated code needs of CUDA. A plain C++ compiler gets a stand-in with one thread, which is
// enough since every kernel strides over its work. All of this runtime suits C++14.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#else

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names.
#define __global__
#define __device__
#define __host__
#define __shared__

struct dim3 {
  unsigned x, y, z;
  constexpr explicit dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
};
constexpr dim3 gridDim, blockDim, blockIdx(0, 0, 0), threadIdx(0, 0, 0);

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDefault };

inline void __syncthreads() {}
// NOLINTEND(bugprone-reserved-identifier)
inline void atomicCAS(int* word, int expected, int value) {
  if (*word == expected) *word = value;
}
inline cudaError_t cudaMalloc(void** start, size_t bytes) {
  return (*start = malloc(bytes)) != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
inline cudaError_t cudaFree(void* start) { return free(start), cudaSuccess; }
inline cudaError_t cudaMallocHost(void** start, size_t bytes) { return cudaMalloc(start, bytes); }
inline cudaError_t cudaFreeHost(void* start) { return cudaFree(start); }
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  return memcpy(to, from, bytes), cudaSuccess;
}
inline cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return memset(to, byte, bytes), cudaSuccess;
}
inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(void* /*stream*/) { return cudaSuccess; }
inline const char* cudaGetErrorString(cudaError_t /*error*/) { return "out of memory"; }

#endif

#if defined(__CUDACC__) && !defined(SILPIL_CPU_TARGET)
#define ML_ON_GPU 1
#define ML_UNROLL _Pragma("unroll")
#else
#define ML_ON_GPU 0
#define ML_UNROLL
#endif

#define ML_FUNCTION __host__ __device__ inline

namespace ml {

// Sizes, counters and subscripts, which count from 0.
using Index = long long;

}  // namespace ml
