// Stands in for GPU Coder's header of this name: the cuSOLVER handle and workspace of generated
// code.
#pragma once

#include <cuda_runtime.h>
#include <cusolverDn.h>

namespace sil_coder {

struct Solver {
  cusolverDnHandle_t handle = nullptr;
  void* workspace = nullptr;
  int elements = 0;
  int wanted_elements = 0;
  int element_bytes = 0;
};

inline Solver& solver() {
  static Solver only;
  return only;
}

}  // namespace sil_coder

inline cusolverDnHandle_t getCuSolverGlobalHandle() { return sil_coder::solver().handle; }
inline int* getCuSolverWorkspaceReq() { return &sil_coder::solver().wanted_elements; }
inline void* getCuSolverWorkspaceBuff() { return sil_coder::solver().workspace; }
inline int getCuSolverWorkspaceSize() { return sil_coder::solver().elements; }
inline int getCuSolverWorkspaceTypeSize() { return sil_coder::solver().element_bytes; }
inline void setCuSolverWorkspaceTypeSize(int bytes) { sil_coder::solver().element_bytes = bytes; }

inline void cusolverDestroyWorkspace() {
  sil_coder::Solver& solver = sil_coder::solver();
  cudaFree(solver.workspace);
  solver.workspace = nullptr;
  solver.elements = 0;
}

inline void cusolverInitWorkspace() {
  cusolverDestroyWorkspace();
  sil_coder::Solver& solver = sil_coder::solver();
  solver.elements = solver.wanted_elements;
  cudaMalloc(&solver.workspace, static_cast<size_t>(solver.elements) * solver.element_bytes);
}

inline void cusolverEnsureInitialization() {
  if (getCuSolverGlobalHandle() == nullptr) cusolverDnCreate(&sil_coder::solver().handle);
}

inline void cusolverEnsureDestruction() {
  if (getCuSolverGlobalHandle() != nullptr) cusolverDnDestroy(getCuSolverGlobalHandle());
  sil_coder::solver().handle = nullptr;
}
