// Stands in for GPU Coder's header of this name: the one cuBLAS handle of generated code.
#pragma once

#include <cublas_v2.h>

inline cublasHandle_t& getCublasGlobalHandle() {
  static cublasHandle_t handle = nullptr;
  return handle;
}

inline void cublasEnsureInitialization(cublasPointerMode_t mode) {
  if (getCublasGlobalHandle() == nullptr) cublasCreate(&getCublasGlobalHandle());
  cublasSetPointerMode(getCublasGlobalHandle(), mode);
}

inline void cublasEnsureDestruction() {
  if (getCublasGlobalHandle() != nullptr) cublasDestroy(getCublasGlobalHandle());
  getCublasGlobalHandle() = nullptr;
}
