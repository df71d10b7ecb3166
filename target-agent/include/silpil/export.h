// Makes the Function of a host function, or of a kernel on the CPU target. It suits C++14.
#pragma once

#include "describe.h"

#define SIL_EXPORT extern "C" __attribute__((visibility("default")))

namespace sil_module {

template <unsigned... kIndices>
struct Indices {};
template <unsigned kCount, unsigned... kIndices>
struct IndicesBelow : IndicesBelow<kCount - 1, kCount - 1, kIndices...> {};
template <unsigned... kIndices>
struct IndicesBelow<0, kIndices...> : Indices<kIndices...> {};

template <bool kYes>
struct Keep {};

template <class SilPointer, SilPointer kFunction>
struct Exported;

template <class SilResult, class... SilParameters, SilResult (*kFunction)(SilParameters...)>
struct Exported<SilResult (*)(SilParameters...), kFunction> {
  template <unsigned... kIndices>
  static SilResult invoke(void** arguments, Indices<kIndices...> /*indices*/) {
    static_cast<void>(arguments);
    return kFunction(Passed<SilParameters>::read(arguments[kIndices])...);
  }

  using All = IndicesBelow<sizeof...(SilParameters)>;

  static void store(void** arguments, void* /*result*/, Keep<false> /*keep*/) {
    static_cast<void>(invoke(arguments, All()));
  }
  template <bool kYes>
  static void store(void** arguments, void* result, Keep<kYes> /*keep*/) {
    const auto value = invoke(arguments, All());
    __builtin_memcpy(result, &value, sizeof value);
  }

  // An exception ends in std::terminate, which prints it: the worker's C++ runtime is another.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  static void call(void** arguments, void* result) noexcept {
    constexpr Parameter kResult = Passed<SilResult>::get();
    store(arguments, result,
          Keep < kResult.passing == kValue && kResult.kind != kOther && kResult.kind != kVoid > ());
  }

  static constexpr Function get() {
    return {&call, describe(static_cast<SilResult (*)(SilParameters...)>(nullptr))};
  }
};

}  // namespace sil_module
