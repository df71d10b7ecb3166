// Each scenario is a host function. A wrong value prints its line and makes it return an error.
#pragma once

#include <cstdio>

#define CHECK(...)                                            \
  if (!(__VA_ARGS__)) {                                       \
    printf("line %d: %s is false\n", __LINE__, #__VA_ARGS__); \
    return cudaErrorUnknown;                                  \
  }

template <class T = int>
T* zeros(size_t count) {
  T* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(T));
  for (size_t i = 0; i < count; ++i) values[i] = T();
  return values;
}

template <class T>
__global__ void store(T* to, T value, int step = 0) {
  to[threadIdx.x] = value + step * threadIdx.x;
}

inline void store_from_header(int* to) { store<<<1, 1>>>(to, 11); }
