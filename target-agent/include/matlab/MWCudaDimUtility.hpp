// Stands in for GPU Coder's header of this name: where a thread lies in its launch.
#pragma once

#ifdef __CUDACC__
#define SIL_ON_DEVICE static __device__ __forceinline__ unsigned long long

SIL_ON_DEVICE mwGetThreadsPerBlock() { return 1ULL * blockDim.x * blockDim.y * blockDim.z; }
SIL_ON_DEVICE mwGetBlocksPerGrid() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
SIL_ON_DEVICE mwGetTotalThreadsLaunched() { return mwGetBlocksPerGrid() * mwGetThreadsPerBlock(); }

SIL_ON_DEVICE mwGetBlockIndex() {
  return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
}
SIL_ON_DEVICE mwGetThreadIndexWithinBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
SIL_ON_DEVICE mwGetGlobalThreadIndex() {
  return mwGetThreadIndexWithinBlock() + mwGetThreadsPerBlock() * mwGetBlockIndex();
}

SIL_ON_DEVICE mwGetGlobalThreadIndexInXDimension() {
  return threadIdx.x + 1ULL * blockDim.x * blockIdx.x;
}
SIL_ON_DEVICE mwGetGlobalThreadIndexInYDimension() {
  return threadIdx.y + 1ULL * blockDim.y * blockIdx.y;
}
SIL_ON_DEVICE mwGetGlobalThreadIndexInZDimension() {
  return threadIdx.z + 1ULL * blockDim.z * blockIdx.z;
}

#undef SIL_ON_DEVICE
#endif

// Some releases find the launch parameters through this header. The angle brackets prefer the
// user's own.
#include <MWLaunchParametersUtilities.hpp>
