// Stands in for GPU Coder's header of this name. Nothing is pooled, so each buffer has its guards.
#pragma once

#include <cuda_runtime.h>

template <class Element>
cudaError_t mwCudaMalloc(Element** pointer, size_t bytes) {
  return cudaMalloc(static_cast<void**>(static_cast<void*>(pointer)), bytes);
}

template <class Element>
cudaError_t mwCudaMallocManaged(Element** pointer, size_t bytes) {
  return cudaMallocManaged(static_cast<void**>(static_cast<void*>(pointer)), bytes);
}

inline cudaError_t mwCudaFree(const void* pointer) { return cudaFree(const_cast<void*>(pointer)); }
