// Passes a plain array to code from MATLAB's generators, which wants an emxArray or a coder::array.
// Either is put around the harness's own guarded memory. An output starts with no elements, as it
// would from a generated main(). It suits C++14.
#pragma once

#include "describe.h"

namespace sil_module {

constexpr int kMostDimensions = 16;
constexpr unsigned char kOutRole = 2;

template <class SilElement, bool kIsConst>
struct WrappedArray {
  static SIL_CONSTEXPR Parameter get() {
    Parameter described = Plain<SilElement>::get();
    described.passing = kIsConst ? kConstWrapped : kWrapped;
    return described;
  }
};

template <class SilType>
struct Unqualified {
  using Type = SilType;
  static constexpr bool kIsConst = false;
};
template <class SilType>
struct Unqualified<const SilType> {
  using Type = SilType;
  static constexpr bool kIsConst = true;
};

template <class SilEmx>
struct Given<SilEmx*, VoidIfValid<decltype(SilEmx::allocatedSize), decltype(SilEmx::canFreeData)>>
    : WrappedArray<typename Target<decltype(SilEmx::data)>::Type, Unqualified<SilEmx>::kIsConst> {
  Given(void* /*argument*/, Context* context, unsigned index) : context_(context), index_(index) {
    const Array& array = context->arguments[index];
    emx_.data = static_cast<decltype(emx_.data)>(array.data);
    emx_.size = size_;
    emx_.numDimensions = array.rank;
    emx_.allocatedSize = 1;
    for (int axis = 0; axis < kMostDimensions; ++axis) {
      const int length = axis < array.rank ? static_cast<int>(array.shape[axis]) : 1;
      emx_.allocatedSize *= length;
      size_[axis] = array.role == kOutRole && axis < array.rank ? 0 : length;
    }
  }
  Given(const Given&) = delete;
  Given& operator=(const Given&) = delete;

  ~Given() {
    unsigned long shape[kMostDimensions];
    for (int axis = 0; axis < kMostDimensions; ++axis) shape[axis] = size_[axis];
    context_->deliver(context_, index_, emx_.data, kMostDimensions, shape);
    if (emx_.canFreeData) __builtin_free(emx_.data);
  }

  SilEmx* pass() { return &emx_; }

 private:
  Context* context_;
  unsigned index_;
  typename Unqualified<SilEmx>::Type emx_{};
  int size_[kMostDimensions];
};

template <unsigned... kIndices>
struct Indices {};
template <unsigned kCount, unsigned... kIndices>
struct IndicesBelow : IndicesBelow<kCount - 1, kCount - 1, kIndices...> {};
template <unsigned... kIndices>
struct IndicesBelow<0, kIndices...> : Indices<kIndices...> {};

template <class SilArray, class SilElement, int kRank, bool kIsConst>
struct GivenCoderArray : WrappedArray<SilElement, kIsConst> {
  GivenCoderArray(void* /*argument*/, Context* context, unsigned index)
      : context_(context), index_(index) {
    const Array& array = context->arguments[index];
    // A vector that has two dimensions is a row: a column would have had one.
    is_row_ = array.rank == 1 && kRank == 2;
    int size[kRank];
    for (int& length : size) length = 1;
    for (int axis = 0; axis < array.rank; ++axis) {
      const int length = static_cast<int>(array.shape[axis]);
      if (axis < kRank) {
        size[is_row_ ? kRank - 1 : axis] = length;
      } else if (length != 1) {
        constexpr int kBuildError = 9;
        context->complain(context, kBuildError, index, "has more dimensions than its coder::array");
      }
    }
    wrap(array, size, IndicesBelow<kRank>());
  }
  GivenCoderArray(const GivenCoderArray&) = delete;
  GivenCoderArray& operator=(const GivenCoderArray&) = delete;

  ~GivenCoderArray() {
    unsigned long shape[kRank];
    for (int axis = 0; axis < kRank; ++axis) shape[axis] = array_.size(axis);
    const int skipped = is_row_ && shape[0] == 1 ? 1 : 0;
    context_->deliver(context_, index_, array_.data(), kRank - skipped, shape + skipped);
  }

  SilArray& pass() { return array_; }

 private:
  template <unsigned... kAxes>
  void wrap(const Array& array, const int* size, Indices<kAxes...> /*axes*/) {
    array_.set(static_cast<SilElement*>(array.data), size[kAxes]...);
    if (array.role == kOutRole) array_.set_size(size[kAxes] * 0 ...);
  }

  Context* context_;
  unsigned index_;
  bool is_row_;
  SilArray array_;
};

template <class SilArray>
using IfCoderArray = VoidIfValid<decltype(static_cast<SilArray*>(nullptr)->numel()),
                                 decltype(static_cast<SilArray*>(nullptr)->data())>;

template <template <class, int> class SilArray, class SilElement, int kRank>
struct Given<SilArray<SilElement, kRank>&, IfCoderArray<SilArray<SilElement, kRank>>>
    : GivenCoderArray<SilArray<SilElement, kRank>, SilElement, kRank, false> {
  using GivenCoderArray<SilArray<SilElement, kRank>, SilElement, kRank, false>::GivenCoderArray;
};
template <template <class, int> class SilArray, class SilElement, int kRank>
struct Given<const SilArray<SilElement, kRank>&, IfCoderArray<SilArray<SilElement, kRank>>>
    : GivenCoderArray<SilArray<SilElement, kRank>, SilElement, kRank, true> {
  using GivenCoderArray<SilArray<SilElement, kRank>, SilElement, kRank, true>::GivenCoderArray;
};

// NVRTC builds only kernels, and has no heap of the host's.
#ifdef __CUDACC_RTC__
inline void* zeroed(unsigned long /*bytes*/) { return nullptr; }
inline void release(void* /*memory*/) {}
#else
inline void* zeroed(unsigned long bytes) { return __builtin_calloc(1, bytes); }
inline void release(void* memory) { __builtin_free(memory); }
#endif

// An entry of a MEX folder may take MATLAB's call stack, and a struct with room for its large
// locals. Neither carries anything in or out, so each is described as a number, which is ignored.
template <class SilType>
struct Supplied : Plain<unsigned long> {
  Supplied(void* /*argument*/, Context* /*context*/, unsigned /*index*/) {}
  Supplied(const Supplied&) = delete;
  Supplied& operator=(const Supplied&) = delete;
  ~Supplied() { release(object_); }

  SilType* pass() { return static_cast<SilType*>(object_); }

 private:
  void* object_ = zeroed(sizeof(SilType));
};

template <class SilStack>
struct Given<const SilStack*, VoidIfValid<decltype(SilStack::site), decltype(SilStack::tls),
                                          decltype(SilStack::prev)>> : Supplied<SilStack> {
  using Supplied<SilStack>::Supplied;
};

// The locals of each function are in a struct f0, f1 and so on, and these may share a union u1.
template <class SilType>
auto first_locals(int) -> decltype(SilType::f0);
template <class SilType>
auto first_locals(long) -> decltype(SilType::u1);

template <class SilType, class SilLocals = decltype(first_locals<SilType>(0))>
using IfStackData = VoidIfValid<
    SilLocals,
    char[(__is_class(SilLocals) || __is_union(SilLocals)) && RecordOf<SilType>::kId == 0 ? 1 : -1]>;

template <class SilStackData>
struct Given<SilStackData*, IfStackData<SilStackData>> : Supplied<SilStackData> {
  using Supplied<SilStackData>::Supplied;
};

}  // namespace sil_module
