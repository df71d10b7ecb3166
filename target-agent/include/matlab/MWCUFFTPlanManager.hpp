// Stands in for GPU Coder's header of this name: cuFFT plans, each made once and kept.
#pragma once

#include <cufft.h>

#include <map>
#include <vector>

namespace sil_coder {

// Generated code destroys no plan. It does not look at a failure either, but meets it in the
// transform.
inline cufftHandle plan_for(int rank, int* sizes, int* in_sizes, int in_stride, int in_distance,
                            int* out_sizes, int out_distance, cufftType type, int batch) {
  static std::map<std::vector<int>, cufftHandle> plans;
  std::vector<int> key = {in_stride, in_distance, out_distance, type, batch};
  for (const int* each : {sizes, in_sizes, out_sizes}) key.insert(key.end(), each, each + rank);
  const auto found = plans.emplace(key, cufftHandle{});
  if (found.second) {
    cufftPlanMany(&found.first->second, rank, sizes, in_sizes, in_stride, in_distance, out_sizes,
                  in_stride, out_distance, type, batch);
  }
  return found.first->second;
}

}  // namespace sil_coder

inline cufftHandle acquireCUFFTPlan(int rank, int* sizes, int* stored_sizes, int stride,
                                    int distance, cufftType type, int batch) {
  return sil_coder::plan_for(rank, sizes, stored_sizes, stride, distance, stored_sizes, distance,
                             type, batch);
}

inline cufftHandle acquireCUFFTPlan(int size, cufftType type, int batch, int distance) {
  return sil_coder::plan_for(1, &size, &distance, 1, distance, &size, size, type, batch);
}

namespace mw {

inline void cufftExecC2CInPlace(cufftHandle plan, cufftComplex* signal, int direction) {
  cufftExecC2C(plan, signal, signal, direction);
}

inline void cufftExecZ2ZInPlace(cufftHandle plan, cufftDoubleComplex* signal, int direction) {
  cufftExecZ2Z(plan, signal, signal, direction);
}

}  // namespace mw
