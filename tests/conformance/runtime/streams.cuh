// Streams, events, host functions and launches.
#pragma once

#include <atomic>

#include "log.cuh"

namespace conformance {

inline long long flags_of(cudaStream_t stream) {
  unsigned flags = 99;
  cudaStreamGetFlags(stream, &flags);
  return flags;
}

inline void streams(Log log) {
  Arrays a;
  cudaStream_t blocking = nullptr;
  cudaStream_t apart = nullptr;
  cudaStream_t urgent = nullptr;
  unsigned flags = 0;
  CALL(cudaStreamCreate(&blocking));
  CALL(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  CALL(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1000));
  CALL(cudaStreamGetFlags(blocking, &flags));
  VALUE(flags_of(blocking));
  VALUE(flags_of(apart));
  VALUE(flags_of(urgent));
  VALUE(flags_of(nullptr));
  VALUE(flags_of(cudaStreamPerThread));
  CALL(cudaStreamQuery(blocking));

  // The legacy stream orders itself with all blocking streams.
  for (cudaStream_t stream : {blocking, cudaStream_t{}, cudaStreamPerThread, cudaStreamLegacy}) {
    LAUNCH(step<<<1, kCount, 0, stream>>>(a.device, ++flags));
  }
  CALL(cudaStreamSynchronize(blocking));
  VALUE(contents(a.device));

  // A stream's work outlives it.
  LAUNCH(step<<<1, kCount, 0, urgent>>>(a.device, 5));
  CALL(cudaStreamDestroy(urgent));
  VALUE(contents(a.device));
  CALL(cudaStreamDestroy(apart));
  CALL(cudaStreamDestroy(blocking));
}

inline void events(Log log) {
  Arrays a;
  cudaStream_t one = nullptr;
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEvent_t start = nullptr;
  cudaEvent_t middle = nullptr;
  cudaEvent_t end = nullptr;
  CALL(cudaEventCreate(&start));
  CALL(cudaEventCreateWithFlags(&middle, cudaEventDisableTiming));
  CALL(cudaEventCreate(&end, cudaEventBlockingSync));
  CALL(cudaEventQuery(start));
  CALL(cudaEventSynchronize(start));
  CALL(cudaStreamWaitEvent(other, start));

  CALL(cudaEventRecord(start, one));
  LAUNCH(step<<<1, kCount, 0, one>>>(a.device, 1));
  CALL(cudaEventRecord(middle, one));
  CALL(cudaStreamWaitEvent(other, middle, 0));
  CALL(cudaEventDestroy(middle));
  LAUNCH(step<<<1, kCount, 0, other>>>(a.device, 2));
  CALL(cudaEventRecord(end, other));
  CALL(cudaEventSynchronize(end));
  CALL(cudaEventQuery(start));
  CALL(cudaStreamQuery(one));
  VALUE(contents(a.device));

  float milliseconds = -1;
  CALL(cudaEventElapsedTime(&milliseconds, start, end));
  VALUE(milliseconds > 0);
  CALL(cudaEventElapsedTime(&milliseconds, end, start));
  VALUE(milliseconds < 0);
  CALL(cudaEventElapsedTime(&milliseconds, end, end));
  VALUE(milliseconds == 0);
  CALL(cudaEventDestroy(start));
  CALL(cudaEventDestroy(end));
  cudaStreamDestroy(one);
  cudaStreamDestroy(other);
}

inline void append_one(void* digits) {
  *static_cast<int*>(digits) = *static_cast<int*>(digits) * 16 + 1;
}
inline void append_status(cudaStream_t stream, cudaError_t status, void* digits) {
  *static_cast<int*>(digits) = *static_cast<int*>(digits) * 16 + 2 + (stream == nullptr) + status;
}

inline void host_functions(Log log) {
  int digits = 0;
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  CALL(cudaLaunchHostFunc(stream, append_one, &digits));
  CALL(cudaStreamAddCallback(stream, append_status, &digits, 0));
  CALL(cudaStreamAddCallback(nullptr, append_status, &digits, 0));
  CALL(cudaLaunchHostFunc(stream, append_one, &digits));
  CALL(cudaStreamSynchronize(stream));
  VALUE(digits);
  cudaStreamDestroy(stream);
}

inline void wait_until_open(void* gate) {
  while (!static_cast<std::atomic<bool>*>(gate)->load()) {
  }
}

// A host function holds the stream up, so what is not ready does not depend on timing.
inline void pending_work(Log& log, unsigned flags) {
  cudaStream_t stream = nullptr;
  cudaEvent_t before = nullptr;
  cudaEvent_t after = nullptr;
  cudaEvent_t timed = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  for (cudaEvent_t* event : {&before, &after, &timed}) cudaEventCreate(event);
  std::atomic<bool> gate(false);
  float milliseconds = 0;
  cudaEventRecord(before, stream);
  cudaDeviceSynchronize();

  cudaLaunchHostFunc(stream, wait_until_open, &gate);
  CALL(cudaStreamQuery(stream));
  cudaEventRecord(after, stream);
  CALL(cudaEventQuery(after));
  cudaEventRecord(timed, stream);
  CALL(cudaEventElapsedTime(&milliseconds, before, timed));
  cudaStreamWaitEvent(stream, before);
  CALL(cudaStreamQuery(cudaStreamLegacy));
  gate = true;
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  CALL(cudaEventQuery(after));
  CALL(cudaStreamQuery(cudaStreamLegacy));
  for (cudaEvent_t event : {before, after, timed}) cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

inline void pending_in_blocking_stream(Log log) { pending_work(log, cudaStreamDefault); }
inline void pending_in_other_stream(Log log) { pending_work(log, cudaStreamNonBlocking); }

// Reverses the array through the end of `words` integers of dynamic shared memory.
__global__ void reverse(int* array, int words) {
  extern __shared__ int staged[];
  staged[words - 1 - threadIdx.x] = array[threadIdx.x];
  __syncthreads();
  array[threadIdx.x] = staged[words - kCount + threadIdx.x];
}

inline void launches(Log log) {
  Arrays a;
  int by = 4;
  void* arguments[] = {&a.device, &by};
  CALL(cudaLaunchKernel(step, 1, kCount, arguments));
  by = 5;
  CALL(cudaLaunchCooperativeKernel(step, 1, kCount, arguments));
  VALUE(contents(a.device));
  LAUNCH(idle<<<1, 1024>>>());
  LAUNCH(idle<<<1, dim3(1, 16, 64)>>>());
  LAUNCH(idle<<<dim3(1, 65535), 1>>>());
  LAUNCH(idle<<<1, 1, 48 << 10>>>());
  CALL(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  LAUNCH(reverse<<<1, kCount, 64 << 10>>>(a.device, 16 << 10));
  VALUE(contents(a.device));
}

inline void kernels(Log log) {
  cudaFuncAttributes found = {};
  CALL(cudaFuncGetAttributes(&found, idle));
  VALUE(found.maxThreadsPerBlock);
  VALUE(found.maxDynamicSharedSizeBytes);
  VALUE(found.sharedSizeBytes + found.localSizeBytes);
  CALL(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  CALL(cudaFuncGetAttributes(&found, reverse));
  VALUE(found.maxDynamicSharedSizeBytes);
  CALL(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  CALL(cudaFuncSetCacheConfig(idle, cudaFuncCachePreferL1));

  int threads = 0;
  int blocks = -1;
  cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step, 256, 0));
  VALUE(blocks == threads / 256);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step, 225, 0));
  VALUE(blocks == threads / 256);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step, 1025, 0));
  VALUE(blocks);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step, 32, 49 << 10));
  VALUE(blocks);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 32, 50000));
  VALUE(blocks > 0);
  CALL(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, step));
  VALUE(blocks > 0 && threads > 0 && threads <= 1024 && threads % 32 == 0);
  CALL(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, step, 0, 96));
  VALUE(threads > 0 && threads <= 96);
}

}  // namespace conformance
