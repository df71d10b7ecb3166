// Includes each stand-in for GPU Coder's headers, and uses its templates. It is only built.
#include "MWAtomicUtility.hpp"
#include "MWCUBLASUtils.hpp"
#include "MWCUFFTPlanManager.hpp"
#include "MWCUSOLVERUtils.hpp"
#include "MWCudaDimUtility.h"
#include "MWErrorCodeUtils.hpp"
#include "MWLaunchParametersUtilities.h"
#include "MWLocationStringifyNvtx3.h"
#include "MWMemoryManager.hpp"
#include "MWRuntimeLogUtility.hpp"
#include "MWScanFunctors.h"
#include "MWScanUtility.h"
#include "MWShuffleUtility.h"
#include "MWTransposeUtility.hpp"
#include "rtwtypes.h"

__global__ void count(uint64_T* total) { gpu_uint64_atomicAdd(total, mwGetGlobalThreadIndex()); }

void uses_all(real32_T y[1]) {
  mwMemoryManagerInit(256U, 1U, 8U);
  cublasEnsureInitialization(CUBLAS_POINTER_MODE_HOST);
  cusolverEnsureInitialization();
  cusolverInitWorkspace();
  uint64_T* total = nullptr;
  cufftComplex* signal = nullptr;
  mwCudaMalloc(&total, sizeof *total);
  mwCudaMallocManaged(&signal, sizeof *signal);
  dim3 grid;
  dim3 block;
  if (mwGetLaunchParameters(1.0, &grid, &block, 1024U, 65535U) &&
      mwApplyLaunchParameters(1.0, dim3(1), dim3(32), &grid, &block, 65535U)) {
    count<<<grid, block>>>(total);
  }
  mw::cufftExecC2CInPlace(acquireCUFFTPlan(1, CUFFT_C2C, 1, 1), signal, CUFFT_FORWARD);
  callThrustScan1D(total, true, 1);
  creal32_T* pairs = nullptr;
  transposeImpl(pairs, pairs, 0, 0, true);
  const char* text = nullptr;
  cublasGetErrorName(0, &text);
  cpu_float_atomicAdd(y, 1);
}
