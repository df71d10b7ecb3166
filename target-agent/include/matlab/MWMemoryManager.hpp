// Stands in for GPU Coder's header of this name. There is no pool to set up or to end.
#pragma once

#include "MWCudaMemoryFunctions.hpp"

template <class... Settings>
cudaError_t mwMemoryManagerInit(Settings... /*settings*/) {
  return cudaSuccess;
}

inline cudaError_t mwMemoryManagerTerminate() { return cudaSuccess; }
