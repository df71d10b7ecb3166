// What the API answers once a kernel has failed. That lasts until the process ends, so each kind of
// failure has a program of its own.
#pragma once

#include "log.cuh"

namespace conformance {

inline void after_failure(Log log, void (*failing)(int)) {
  Arrays a;
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);

  LAUNCH(failing<<<1, 1>>>(0));
  VALUE(cudaDeviceSynchronize());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError());

  void* memory = nullptr;
  size_t bytes = 0;
  LAUNCH(idle<<<1, 1>>>());
  CALL(cudaDeviceSynchronize());
  CALL(cudaMallocManaged(&memory, kBytes));
  CALL(cudaMalloc(&memory, kBytes));
  CALL(cudaMemcpy(a.host, a.device, kBytes, cudaMemcpyDeviceToHost));
  CALL(cudaMemset(a.device, 0, kBytes));
  CALL(cudaMemGetInfo(&bytes, &bytes));
  CALL(cudaStreamQuery(stream));
  CALL(cudaStreamSynchronize(stream));
  CALL(cudaEventRecord(event));
  CALL(cudaEventQuery(event));
  CALL(cudaEventDestroy(event));
  CALL(cudaStreamDestroy(stream));
  CALL(cudaStreamCreate(&stream));
  CALL(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  CALL(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  CALL(cudaFree(a.device));

  int number = 0;
  cudaDeviceProp properties = {};
  CALL(cudaGetDeviceCount(&number));
  CALL(cudaGetDevice(&number));
  CALL(cudaSetDevice(0));
  CALL(cudaGetDeviceProperties(&properties, 0));
  CALL(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  CALL(cudaRuntimeGetVersion(&number));
  CALL(cudaDriverGetVersion(&number));
}

}  // namespace conformance
