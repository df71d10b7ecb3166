// What probes in host code record with, and the kernels and memory that they share.
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <initializer_list>
#include <map>
#include <string>

#include "../program.cuh"

// The CPU target has the API of CUDA 12, and CUDA 13 spells these differently.
#if CUDART_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define ADVISED_DEVICE (cudaMemLocation{cudaMemLocationTypeDevice, 0})
#define PREFETCH_DEVICE ADVISED_DEVICE, 0
#else
#define ADVISED_DEVICE 0
#define PREFETCH_DEVICE 0
#endif

namespace conformance {

class Log {
 public:
  Log(FILE* file, const char* group) : file_(file), group_(group) {}

  // A name that the group repeats is numbered.
  void put(const char* expression, std::initializer_list<long long> values) {
    std::string name;
    for (; *expression != 0; ++expression) {
      if (*expression != ' ') name += *expression;
    }
    fprintf(file_, "%s:%s", group_, name.c_str());
    if (const int count = ++counts_[name]; count > 1) fprintf(file_, "#%d", count);
    fprintf(file_, " integer 0 0");
    for (const long long value : values) fprintf(file_, " %llx", value);
    fputc('\n', file_);
    fflush(file_);
  }

  void value(const char* expression, long long value) { put(expression, {value}); }
  void call(const char* expression, cudaError_t status) {
    put(expression, {status, cudaGetLastError()});
  }

 private:
  FILE* file_;
  const char* group_;
  std::map<std::string, int> counts_;
};

inline long long digest(const void* start, size_t bytes) {
  unsigned long long state = 0;
  for (size_t i = 0; i < bytes; ++i) {
    state = (state + static_cast<const unsigned char*>(start)[i] + 1) * 0x9E3779B97F4A7C15ULL;
  }
  return static_cast<long long>(state);
}

inline long long digest(const char* text) { return digest(text, strlen(text)); }

constexpr int kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);

// An array on each side, both of which start as 1, 2, 3 and so on.
struct Arrays {
  Arrays() {
    for (int i = 0; i < kCount; ++i) host[i] = i + 1;
    cudaMalloc(&device, kBytes);
    cudaMemcpy(device, host, kBytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  }
  Arrays(const Arrays&) = delete;
  ~Arrays() { cudaFree(device); }

  int host[kCount];
  int* device = nullptr;
};

// A digest of kCount integers in any memory, once all work is done.
inline long long contents(const void* array) {
  int copy[kCount] = {};
  cudaDeviceSynchronize();
  cudaMemcpy(copy, array, kBytes, cudaMemcpyDefault);
  return digest(copy, kBytes);
}

// Steps do not commute, so the array shows their order.
__global__ void step(int* array, int by) { array[threadIdx.x] = array[threadIdx.x] * 3 + by; }
__global__ void idle() {}

__device__ int device_table[kCount];
__constant__ int constant_table[kCount];

}  // namespace conformance

// A probe is named by its expression. These use the Log `log`.
#define VALUE(...) log.value(#__VA_ARGS__, (__VA_ARGS__))
// Records what a call returns and the last error after it, which this clears.
#define CALL(...) log.call(#__VA_ARGS__, (__VA_ARGS__))
// Records the last error after a launch, and clears it.
#define LAUNCH(...) \
  __VA_ARGS__;      \
  log.value(#__VA_ARGS__, cudaGetLastError())
#define RUN(group) group(Log(file, #group))
