// fft and ifft, by cuFFT.
#pragma once

#include <cufft.h>

#include "ml_call.cuh"

namespace ml {

template <cufftType kType>
class Plans {
 public:
  Plans() = default;
  Plans(const Plans&) = delete;
  ~Plans() { clear(); }

  cufftHandle plan_for(Index length, Index lines) {
    constexpr size_t kMostPlans = 8;
    const auto found = plans_.find({length, lines});
    if (found != plans_.end()) return found->second;
    if (plans_.size() == kMostPlans) {
      check(cudaStreamSynchronize(nullptr));
      clear();
    }
    cufftHandle plan = 0;
    int size = int(length);
    check_library(
        cufftPlanMany(&plan, 1, &size, nullptr, 1, size, nullptr, 1, size, kType, int(lines)),
        "cuFFT");
    return plans_[{length, lines}] = plan;
  }

 private:
  void clear() {
    for (const auto& entry : plans_) cufftDestroy(entry.second);
    plans_.clear();
  }

  std::map<std::pair<Index, Index>, cufftHandle> plans_;
};

template <cufftType kType, class Theirs, class Execute>
void transform_by(Execute execute, Call& call, void* data, Index length, Index lines,
                  bool is_inverse) {
  if (length <= 1 || lines == 0) return;
  auto* theirs = static_cast<Theirs*>(data);
  const cufftHandle plan = call.session.kept<Plans<kType>>().plan_for(length, lines);
  check_library(execute(plan, theirs, theirs, is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD), "cuFFT");
}

// In place, on lines that follow each other. The inverse is not divided by the length.
inline void transform(Call& call, Complex<float>* data, Index length, Index lines,
                      bool is_inverse) {
  transform_by<CUFFT_C2C, cufftComplex>(cufftExecC2C, call, data, length, lines, is_inverse);
}
inline void transform(Call& call, Complex<double>* data, Index length, Index lines,
                      bool is_inverse) {
  transform_by<CUFFT_Z2Z, cufftDoubleComplex>(cufftExecZ2Z, call, data, length, lines, is_inverse);
}

}  // namespace ml
