// Loads and stores with cache hints, which are plain accesses here. They are `artificial`, so that
// debug information places the access on the caller's line.
#pragma once

namespace silpil_math {

// Keeps a parameter out of template argument deduction.
template <class T>
struct Exactly {
  using Type = T;
};

}  // namespace silpil_math

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define SILPIL_LOAD(name)                                                      \
  template <class T>                                                           \
  __attribute__((always_inline, artificial)) inline T name(const T* address) { \
    return *address;                                                           \
  }
#define SILPIL_STORE(name)                                        \
  template <class T>                                              \
  __attribute__((always_inline, artificial)) inline void name(    \
      T* address, typename silpil_math::Exactly<T>::Type value) { \
    *address = value;                                             \
  }
SILPIL_LOAD(__ldg)
SILPIL_LOAD(__ldca)
SILPIL_LOAD(__ldcg)
SILPIL_LOAD(__ldcs)
SILPIL_LOAD(__ldlu)
SILPIL_LOAD(__ldcv)
SILPIL_STORE(__stwb)
SILPIL_STORE(__stcg)
SILPIL_STORE(__stcs)
SILPIL_STORE(__stwt)
#undef SILPIL_STORE
#undef SILPIL_LOAD
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
