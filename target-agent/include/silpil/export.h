// Makes the Function of a host function, or of a kernel on the CPU target. It suits C++14.
#pragma once

#include "wrapped.h"

#define SIL_EXPORT extern "C" __attribute__((visibility("default")))

// Stores the address that a __constant__ or __device__ variable has on the device, or null.
#if defined(__NVCC__) && defined(__CUDACC__)
#define SIL_LOCATE(address, variable) \
  if (cudaGetSymbolAddress(address, variable) != cudaSuccess) *(address) = nullptr
#else
#define SIL_LOCATE(address, variable) \
  *(address) = const_cast<void*>(static_cast<const volatile void*>(&(variable)))
#endif

namespace sil_module {

// The object whose member function is under test, from its first call to the end of the run.
template <class SilClass>
SilClass*& kept_object() {
  static SilClass* object = nullptr;
  return object;
}

template <class SilClass>
void drop_object() {
  delete kept_object<SilClass>();
  kept_object<SilClass>() = nullptr;
}

template <bool kYes>
struct Keep {};

template <class SilPointer, SilPointer kFunction>
struct Exported;

template <class SilResult, class... SilParameters, SilResult (*kFunction)(SilParameters...)>
struct Exported<SilResult (*)(SilParameters...), kFunction> {
  template <unsigned... kIndices>
  static SilResult invoke(void** arguments, Context* context, Indices<kIndices...> /*indices*/) {
    static_cast<void>(arguments);
    static_cast<void>(context);
    // nvcc lets a kernel be called without a configuration only through a pointer.
    SilResult (*function)(SilParameters...) = kFunction;
    return function(Given<SilParameters>(arguments[kIndices], context, kIndices).pass()...);
  }

  using All = IndicesBelow<sizeof...(SilParameters)>;

  static void store(void** arguments, void* /*result*/, Context* context, Keep<false> /*keep*/) {
    static_cast<void>(invoke(arguments, context, All()));
  }
  template <bool kYes>
  static void store(void** arguments, void* result, Context* context, Keep<kYes> /*keep*/) {
    const auto value = invoke(arguments, context, All());
    __builtin_memcpy(result, &value, sizeof value);
  }

  // An exception ends in std::terminate, which prints it: the worker's C++ runtime is another.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  static void call(void** arguments, void* result, Context* context) noexcept {
    constexpr Parameter kResult = Passed<SilResult>::get();
    constexpr bool kIsKnown =
        kResult.record != 0 || (kResult.kind != kOther && kResult.kind != kVoid);
    store(arguments, result, context, Keep<(kResult.passing == kValue && kIsKnown)>());
  }

  static constexpr Function get() {
    return {&call, describe(static_cast<SilResult (*)(SilParameters...)>(nullptr)), &release};
  }
};

}  // namespace sil_module
