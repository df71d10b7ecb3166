// Constants, and what the API says about the device and about errors.
#pragma once

#include "log.cuh"

namespace conformance {

#define NUMBERS(name, ...) log.put(name, {__VA_ARGS__})

inline void constants(Log log) {
  NUMBERS("stream_flags", cudaStreamDefault, cudaStreamNonBlocking);
  NUMBERS("streams", (long long)cudaStreamLegacy, (long long)cudaStreamPerThread);
  NUMBERS("event_flags", cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming,
          cudaEventRecordDefault, cudaEventWaitDefault);
  NUMBERS("host_flags", cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped,
          cudaHostAllocWriteCombined, cudaHostRegisterDefault, cudaHostRegisterPortable,
          cudaHostRegisterMapped, cudaHostRegisterReadOnly);
  NUMBERS("attach_flags", cudaMemAttachGlobal, cudaMemAttachHost, cudaMemAttachSingle);
  NUMBERS("device_flags", cudaDeviceScheduleAuto, cudaDeviceScheduleSpin, cudaDeviceScheduleYield,
          cudaDeviceScheduleBlockingSync, cudaDeviceMapHost, cudaDeviceLmemResizeToMax);
  NUMBERS("device_ids", cudaCpuDeviceId, cudaInvalidDeviceId);
  NUMBERS("copy_kinds", cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
          cudaMemcpyDeviceToDevice, cudaMemcpyDefault);
}

// The CPU target describes errors in its own words, so only their names are compared.
inline void error_names(Log log) {
  for (const int code : {0,   1,   2,   3,   4,   9,   12,  13,  16,  17,  21,  35,  46,
                         52,  98,  100, 101, 209, 215, 400, 401, 500, 600, 700, 701, 702,
                         704, 708, 710, 712, 713, 715, 716, 719, 720, 800, 801, 999, 998}) {
    const std::string name = "cudaGetErrorName(" + std::to_string(code) + ")";
    log.value(name.c_str(), digest(cudaGetErrorName(static_cast<cudaError_t>(code))));
  }
  VALUE(digest(cudaGetErrorString(cudaSuccess)));
  VALUE(digest(cudaGetErrorString(cudaErrorInvalidValue)));
  VALUE(digest(cudaGetErrorString(cudaErrorMemoryAllocation)));
  VALUE(digest(cudaGetErrorString(static_cast<cudaError_t>(998))));
}

inline void devices(Log log) {
  int number = -1;
  CALL(cudaGetLastError());
  CALL(cudaPeekAtLastError());
  CALL(cudaGetDeviceCount(&number));
  VALUE(number >= 1);
  CALL(cudaSetDevice(0));
  CALL(cudaGetDevice(&number));
  VALUE(number);
  CALL(cudaRuntimeGetVersion(&number));
  VALUE(number / 1000 == CUDART_VERSION / 1000);
  CALL(cudaDriverGetVersion(&number));
  VALUE(number / 1000 >= CUDART_VERSION / 1000);
  int least = 1;
  int greatest = 1;
  CALL(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  VALUE(least == 0 && greatest <= 0);
  CALL(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  CALL(cudaProfilerStart());
  CALL(cudaProfilerStop());
  CALL(cudaDeviceSynchronize());
  CALL(cudaThreadSynchronize());
}

inline int attribute(cudaDeviceAttr which) {
  int value = -1;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

// Every GPU has the same value.
#define FIXED(name, field) log.put(#field, {attribute(cudaDevAttr##name), (long long)all.field})
// GPUs differ, but the attribute and the field agree.
#define AGREES(name, field) log.value(#field, attribute(cudaDevAttr##name) == (long long)all.field)

inline void properties(Log log) {
  cudaDeviceProp all = {};
  int value = 0;
  CALL(cudaGetDeviceProperties(&all, 0));
  CALL(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  FIXED(WarpSize, warpSize);
  FIXED(MaxThreadsPerBlock, maxThreadsPerBlock);
  FIXED(MaxBlockDimX, maxThreadsDim[0]);
  FIXED(MaxBlockDimY, maxThreadsDim[1]);
  FIXED(MaxBlockDimZ, maxThreadsDim[2]);
  FIXED(MaxGridDimX, maxGridSize[0]);
  FIXED(MaxGridDimY, maxGridSize[1]);
  FIXED(MaxGridDimZ, maxGridSize[2]);
  FIXED(MaxSharedMemoryPerBlock, sharedMemPerBlock);
  FIXED(TotalConstantMemory, totalConstMem);
  FIXED(MaxPitch, memPitch);
  FIXED(MaxRegistersPerBlock, regsPerBlock);
  FIXED(MaxRegistersPerMultiprocessor, regsPerMultiprocessor);
  FIXED(CanMapHostMemory, canMapHostMemory);
  FIXED(ConcurrentKernels, concurrentKernels);
  FIXED(UnifiedAddressing, unifiedAddressing);
  FIXED(ManagedMemory, managedMemory);
  FIXED(CooperativeLaunch, cooperativeLaunch);
  FIXED(StreamPrioritiesSupported, streamPrioritiesSupported);
  AGREES(ComputeCapabilityMajor, major);
  AGREES(ComputeCapabilityMinor, minor);
  AGREES(MultiProcessorCount, multiProcessorCount);
  AGREES(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor);
  AGREES(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor);
  AGREES(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin);
  AGREES(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor);
  AGREES(L2CacheSize, l2CacheSize);
  AGREES(TextureAlignment, textureAlignment);
  VALUE(all.name[0] != 0 && all.totalGlobalMem > 0);
}

// Puts back what it changes, since a test runs more than once in a process.
inline void settings(Log log) {
  unsigned first_flags = 0;
  unsigned flags = 0;
  CALL(cudaGetDeviceFlags(&first_flags));
  VALUE(first_flags & cudaDeviceMapHost);
  CALL(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  CALL(cudaGetDeviceFlags(&flags));
  VALUE(flags & 15);
  CALL(cudaSetDeviceFlags(first_flags));

  for (const cudaLimit limit :
       {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
    size_t first = 0;
    size_t doubled = 0;
    CALL(cudaDeviceGetLimit(&first, limit));
    CALL(cudaDeviceSetLimit(limit, 2 * first));
    CALL(cudaDeviceGetLimit(&doubled, limit));
    VALUE(first > 0 && doubled >= 2 * first);
    CALL(cudaDeviceSetLimit(limit, first));
  }
  CALL(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  CALL(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeDefault));
}

inline void resets(Log log) {
  void* left_over = nullptr;
  CALL(cudaMalloc(&left_over, kBytes));
  CALL(cudaDeviceReset());
  CALL(cudaThreadExit());
  Arrays a;
  LAUNCH(step<<<1, kCount>>>(a.device, 1));
  VALUE(contents(a.device));
}

}  // namespace conformance
