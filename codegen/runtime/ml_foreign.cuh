// What hand-written code is given by coder.ceval.
#pragma once

#include "ml_call.cuh"

namespace ml {

template <class T>
ML_FUNCTION T for_c(T value) {
  return value;
}

#ifdef __CUDACC__
// As cuComplex and cuDoubleComplex.
#define ML_AS_VECTOR(T, Vector)                                                     \
  ML_FUNCTION Vector for_c(Complex<T> z) { return {z.re, z.im}; }                   \
  ML_FUNCTION Vector* for_c(Complex<T>* z) { return reinterpret_cast<Vector*>(z); } \
  ML_FUNCTION const Vector* for_c(const Complex<T>* z) {                            \
    return reinterpret_cast<const Vector*>(z);                                      \
  }
ML_AS_VECTOR(float, float2)
ML_AS_VECTOR(double, double2)
#undef ML_AS_VECTOR
#endif

// One call of a host function. Its arrays are pinned, so that its kernels may use them too.
class ForeignCall {
 public:
  explicit ForeignCall(Call& call) { call.await(); }

  template <class T>
  T* on_host(T* array, Index count, bool is_written) {
    for (Copy& known : copies_) {
      if (known.array != array) continue;
      known.is_written |= is_written;
      return static_cast<T*>(known.pinned.get());
    }
    const size_t bytes = sizeof(T) * size_t(count);
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, std::max<size_t>(bytes, 1)));
    copies_.push_back({array, bytes, is_written, {pinned, cudaFreeHost}});
    Call::copy(pinned, array, bytes);
    return static_cast<T*>(pinned);
  }

  // The function may have used any stream.
  void finish() {
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
    for (const Copy& each : copies_) {
      if (each.is_written) Call::copy(const_cast<void*>(each.array), each.pinned.get(), each.bytes);
    }
    check(cudaStreamSynchronize(nullptr));
  }

 private:
  struct Copy {
    const void* array;
    size_t bytes;
    bool is_written;
    std::shared_ptr<void> pinned;
  };
  std::vector<Copy> copies_;
};

}  // namespace ml
