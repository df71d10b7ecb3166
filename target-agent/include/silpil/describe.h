// Turns a function's type into a Signature. Like module.h, it suits C++14.
#pragma once

#include "module.h"

#if defined(__NVCC__) && defined(__CUDACC__)
#define SIL_CONSTEXPR __host__ __device__ constexpr
#else
#define SIL_CONSTEXPR constexpr
#endif

struct CUstream_st;

namespace sil_module {

// The numbers are those of the protocol.
enum Passing : unsigned char { kValue, kPointer, kConstPointer, kWrapped, kConstWrapped };
enum Kind : unsigned char { kOther, kNumber, kChar, kEnum, kVoid, kCudaError, kStream, kAny };

template <class...>
struct MakeVoid {
  using Type = void;
};
template <class... SilTypes>
using VoidIfValid = typename MakeVoid<SilTypes...>::Type;

// `kScalar` is 0 for what is no plain number. The glue adds CUDA's own types, such as __half.
template <class SilType>
struct ScalarOf {
  static constexpr unsigned char kScalar = 0;
};
#define SIL_SCALAR(type, code)                       \
  template <>                                        \
  struct ScalarOf<type> {                            \
    static constexpr unsigned char kScalar = (code); \
  }
SIL_SCALAR(bool, 1);
SIL_SCALAR(char, 2);
SIL_SCALAR(signed char, 2);
SIL_SCALAR(unsigned char, 3);
SIL_SCALAR(short, 4);
SIL_SCALAR(unsigned short, 5);
SIL_SCALAR(int, 6);
SIL_SCALAR(unsigned, 7);
SIL_SCALAR(long, 8);
SIL_SCALAR(unsigned long, 9);
SIL_SCALAR(long long, 8);
SIL_SCALAR(unsigned long long, 9);
SIL_SCALAR(float, 12);
SIL_SCALAR(double, 13);
SIL_SCALAR(long double, 14);
#undef SIL_SCALAR

template <class SilType, class = void>
struct BytesOf {
  static constexpr unsigned kBytes = 0;
};
template <class SilType>
struct BytesOf<SilType, VoidIfValid<char[sizeof(SilType)]>> {
  static constexpr unsigned kBytes = sizeof(SilType);
};

// `kCount` is 1 if the class has this member and it has the type of `x`.
#define SIL_LANE(Name, member)                                                                   \
  template <class SilType, class = void>                                                         \
  struct Name {                                                                                  \
    static constexpr unsigned kCount = 0;                                                        \
  };                                                                                             \
  template <class SilType>                                                                       \
  struct Name<SilType, VoidIfValid<decltype(SilType::member)>> {                                 \
    static constexpr unsigned kCount =                                                           \
        ScalarOf<decltype(SilType::member)>::kScalar == ScalarOf<decltype(SilType::x)>::kScalar; \
  }
SIL_LANE(LaneY, y);
SIL_LANE(LaneZ, z);
SIL_LANE(LaneW, w);
#undef SIL_LANE

template <class SilLane>
SIL_CONSTEXPR Parameter lanes_of(unsigned lanes, unsigned bytes) {
  return ScalarOf<SilLane>::kScalar != 0 && lanes * BytesOf<SilLane>::kBytes == bytes
             ? Parameter{kValue,
                         kNumber,
                         ScalarOf<SilLane>::kScalar,
                         static_cast<unsigned char>(lanes),
                         bytes,
                         0}
             : Parameter{kValue, kOther, 0, 0, bytes, 0};
}

// The overloads are tried in order: a complex class, a vector, anything else.
template <class SilType, class SilLane = decltype(SilType::re), class = decltype(SilType::im)>
SIL_CONSTEXPR Parameter describe_value(int, int) {
  return lanes_of<SilLane>(2, sizeof(SilType));
}
template <class SilType>
SIL_CONSTEXPR auto describe_value(int, int)
    -> decltype(static_cast<SilType*>(nullptr)->imag(), typename SilType::value_type(),
                Parameter()) {
  return lanes_of<typename SilType::value_type>(2, sizeof(SilType));
}
template <class SilType, class SilLane = decltype(SilType::x)>
SIL_CONSTEXPR Parameter describe_value(int, long) {
  return lanes_of<SilLane>(
      1 + LaneY<SilType>::kCount + LaneZ<SilType>::kCount + LaneW<SilType>::kCount,
      sizeof(SilType));
}
template <class SilType>
SIL_CONSTEXPR Parameter describe_value(long, long) {
  return __is_enum(SilType) ? Parameter{kValue, kEnum, 0, 1, BytesOf<SilType>::kBytes, 0}
                            : lanes_of<SilType>(1, BytesOf<SilType>::kBytes);
}

// Recognises cudaError_t without needing its declaration.
template <class SilType, class = void>
struct IsCudaError {
  static constexpr bool kValue = false;
};
template <class SilType>
struct IsCudaError<SilType, VoidIfValid<decltype(SilType::cudaErrorInvalidValue)>> {
  static constexpr bool kValue = true;
};

// Specialised for each struct that a suite declares.
template <class SilType>
struct RecordOf {
  static constexpr unsigned kId = 0;
};

template <class SilType>
struct Plain {
  static SIL_CONSTEXPR Parameter get() {
    Parameter described = IsCudaError<SilType>::kValue ? Parameter{kValue, kCudaError, 0, 1, 4, 0}
                                                       : describe_value<SilType>(0, 0);
    described.record = RecordOf<SilType>::kId;
    return described;
  }
};
template <>
struct Plain<void> {
  static SIL_CONSTEXPR Parameter get() { return {kValue, kVoid, 0, 0, 0, 0}; }
};
template <>
struct Plain<char> {
  static SIL_CONSTEXPR Parameter get() { return {kValue, kChar, ScalarOf<char>::kScalar, 1, 1, 0}; }
};

// What a pointer points to, without qualifiers and array extents.
template <class SilType, unsigned char kPassing = kPointer>
struct Pointee {
  static SIL_CONSTEXPR Parameter get() {
    Parameter described = Plain<SilType>::get();
    described.passing = kPassing;
    return described;
  }
};
template <class SilType, unsigned char kPassing>
struct Pointee<const SilType, kPassing> : Pointee<SilType, kConstPointer> {};
template <class SilType, unsigned char kPassing>
struct Pointee<volatile SilType, kPassing> : Pointee<SilType, kPassing> {};
template <class SilType, unsigned char kPassing>
struct Pointee<const volatile SilType, kPassing> : Pointee<SilType, kConstPointer> {};
template <class SilType, decltype(sizeof 0) kExtent, unsigned char kPassing>
struct Pointee<SilType[kExtent], kPassing> : Pointee<SilType, kPassing> {};
template <class SilType, decltype(sizeof 0) kExtent, unsigned char kPassing>
struct Pointee<const SilType[kExtent], kPassing> : Pointee<SilType, kConstPointer> {};

// What a pointer type points to. Anything else has an empty class.
template <class SilType>
struct Target {
  struct Type {};
};
template <class SilType>
struct Target<SilType*> {
  using Type = SilType;
};
template <class SilType>
struct Target<SilType* __restrict__> : Target<SilType*> {};
template <class SilType>
struct Target<SilType* const> : Target<SilType*> {};

// Whether a struct's field is made of these numbers. A character, a bool or an enum is any integer
// of its size.
template <class SilField>
SIL_CONSTEXPR bool is_made_of(unsigned scalar, unsigned lanes, unsigned element_bytes) {
  const Parameter real = Pointee<SilField>::get();
  const bool is_loose = real.kind == kChar || real.kind == kEnum || real.scalar == 1 || scalar == 1;
  return real.bytes == element_bytes && real.lanes == lanes &&
         (real.scalar == scalar || (is_loose && scalar <= ScalarOf<unsigned long>::kScalar));
}

// The same for what a field points to. A void* may point to anything.
template <class SilField>
SIL_CONSTEXPR bool points_to(unsigned scalar, unsigned lanes, unsigned element_bytes) {
  using Element = typename Target<SilField>::Type;
  return Pointee<Element>::get().kind == kVoid || is_made_of<Element>(scalar, lanes, element_bytes);
}

// How a parameter is described, and how it is read from the `arguments` of Function::call. A
// reference that may be written, or to an array, counts as a pointer.
template <class SilType>
struct Passed : Plain<SilType> {
  static SilType& read(void* argument) { return *static_cast<SilType*>(argument); }
};
template <class SilType>
struct Passed<SilType*> : Pointee<SilType> {
  static SilType* read(void* argument) { return *static_cast<SilType**>(argument); }
};
template <class SilType>
struct Passed<SilType&> : Pointee<SilType> {
  static SilType& read(void* argument) { return **static_cast<SilType**>(argument); }
};
template <class SilType>
struct Passed<const SilType> : Passed<SilType> {};
template <class SilType>
struct Passed<const SilType&> : Passed<SilType> {};
template <class SilType, decltype(sizeof 0) kExtent>
struct Passed<const SilType (&)[kExtent]> : Pointee<const SilType> {
  using Array = const SilType[kExtent];
  static Array& read(void* argument) { return **static_cast<Array**>(argument); }
};
template <>
struct Passed<void> : Plain<void> {};
template <>
struct Passed<CUstream_st*> {
  static SIL_CONSTEXPR Parameter get() { return {kValue, kStream, 0, 0, sizeof(void*), 0}; }
  static CUstream_st* read(void* argument) { return *static_cast<CUstream_st**>(argument); }
};

// A parameter as a call passes it: an object of this lives until the call has returned. wrapped.h
// adds the parameters that need more than `Passed`.
template <class SilType, class = void>
struct Given : Passed<SilType> {
  Given(void* argument, Context* /*context*/, unsigned /*index*/) : argument_(argument) {}
  decltype(auto) pass() const { return Passed<SilType>::read(argument_); }

 private:
  void* argument_;
};

template <class SilResult, class... SilParameters>
SIL_CONSTEXPR Signature describe(SilResult (*)(SilParameters...)) {
  return {sizeof...(SilParameters), Passed<SilResult>::get(), {Given<SilParameters>::get()...}};
}

template <class SilType>
SIL_CONSTEXPR Signature describe_variable() {
  return {0, Pointee<SilType>::get(), {{kValue, kOther, 0, 0, sizeof(SilType), 0}}};
}

template <class SilType>
struct Writable {
  using Type = SilType;
};
template <class SilType>
struct Writable<const SilType*> {
  using Type = SilType*;
};

// An int converts to it, but less well than to a long.
struct LastResort {
  LastResort(int /*zero*/);  // NOLINT(google-explicit-constructor)
};

// `type_of(&name, 0)` has the type of the function's address. If the name is overloaded or a
// template, the expected parameter types choose.
template <class... SilExpected>
struct Choose {
  template <class SilResult, class... SilParameters>
  static auto type_of(SilResult (*)(SilParameters...), int) -> SilResult (*)(SilParameters...);
  template <class SilResult>
  static auto type_of(SilResult (*)(SilExpected...), long) -> SilResult (*)(SilExpected...);
  static auto type_of(void (*)(SilExpected...), LastResort) -> void (*)(SilExpected...);
  // Inputs need not be const.
  template <class SilResult>
  static auto type_of(SilResult (*)(typename Writable<SilExpected>::Type...), ...)
      -> SilResult (*)(typename Writable<SilExpected>::Type...);
};

}  // namespace sil_module
