// Exports each form that a reference has: as written, or with T as float, double and long double.
#pragma once

#include "export.h"

// Bit N allows variant N. A template need not compile for every T.
#ifndef SIL_VARIANTS
#define SIL_VARIANTS 15
#endif

namespace sil_module {

template <int kVariant, class SilType>
struct IfAllowed {};
template <class SilType>
struct IfAllowed<1, SilType> {
  using Type = SilType;
};

}  // namespace sil_module

// Declares the namespace `probe`, for SIL_REFERENCE_VARIANTS. The expected parameter types follow.
//
// `name<T>` does not parse unless `name` is a template, so an overload that nothing matches makes
// it one. The form as written is looked up before that overload is declared.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIL_PROBE_REFERENCE(probe, qualified, name, ...)                                           \
  namespace probe {                                                                                \
  using ::qualified;                                                                               \
  template <class SilChoose, class SilPointer = decltype(SilChoose::type_of(&name, 0))>            \
  constexpr sil_module::Function sil_as_written(int) {                                             \
    return sil_module::Exported<SilPointer, &name>::get();                                         \
  }                                                                                                \
  template <class SilChoose>                                                                       \
  constexpr sil_module::Function sil_as_written(long) {                                            \
    return {};                                                                                     \
  }                                                                                                \
  template <class SilType, class = typename SilType::SilNever>                                     \
  void name(SilType, SilType);                                                                     \
  template <class SilType>                                                                         \
  using SilWith = decltype(sil_module::Choose<>::type_of(&name<SilType>, 0));                      \
  template <class SilType, int kVariant,                                                           \
            class = typename sil_module::IfAllowed<(SIL_VARIANTS >> kVariant) & 1, SilType>::Type, \
            class SilPointer = SilWith<SilType>>                                                   \
  constexpr sil_module::Function sil_with(int) {                                                   \
    return sil_module::Exported<SilPointer, &name<SilType>>::get();                                \
  }                                                                                                \
  template <class SilType, int kVariant>                                                           \
  constexpr sil_module::Function sil_with(long) {                                                  \
    return {};                                                                                     \
  }                                                                                                \
  template <class SilType = double>                                                                \
  constexpr sil_module::Function sil_plain() {                                                     \
    if constexpr (requires { typename SilWith<SilType>; }) {                                       \
      return {};                                                                                   \
    } else {                                                                                       \
      using SilChoose = sil_module::Choose<__VA_ARGS__>;                                           \
      return sil_as_written<                                                                       \
          typename sil_module::IfAllowed<sizeof(SilType) != 0, SilChoose>::Type>(0);               \
    }                                                                                              \
  }                                                                                                \
  }

#define SIL_REFERENCE_VARIANTS(probe)                                                \
  {                                                                                  \
    probe::sil_plain(), probe::sil_with<float, 1>(0), probe::sil_with<double, 2>(0), \
        probe::sil_with<long double, 3>(0)                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
