// Atomic functions and memory fences. All device threads take turns on one system thread, so an
// atomic is a plain update that the runtime is told about.
#pragma once

#include "hooks.h"
#include "qualifiers.h"

namespace silpil_cpu {

template <class T, class Update>
__attribute__((no_sanitize("thread"))) T apply_update(T* address, Scope scope, Update update) {
  const T old = *address;
  const T next = update(old);
  *address = next;
  after_atomic(address, sizeof(T), old != next, scope);
  return old;
}

// Inlined even without optimisation, so that a fault leads to the user's line.
template <class T, class Update>
__attribute__((always_inline)) inline T atomic_update(T* address, Scope scope, Update update,
                                                      bool is_exchange = false) {
  before_atomic(address, sizeof(T), is_exchange);
  return apply_update(address, scope, update);
}

}  // namespace silpil_cpu

// `next` is the new value, in terms of `old` and the parameters.
#define SILPIL_ATOMIC_IN(scope, name, T, next, ...)                       \
  __attribute__((always_inline)) inline T name(T* address, __VA_ARGS__) { \
    return silpil_cpu::atomic_update(                                     \
        address, silpil_cpu::Scope::scope,                                \
        [=](T old) -> T { return static_cast<void>(old), next; },         \
        __builtin_strcmp(#next, "value") == 0);                           \
  }
#define SILPIL_ATOMIC(name, T, next, ...)                      \
  SILPIL_ATOMIC_IN(kDevice, name, T, next, __VA_ARGS__)        \
  SILPIL_ATOMIC_IN(kBlock, name##_block, T, next, __VA_ARGS__) \
  SILPIL_ATOMIC_IN(kSystem, name##_system, T, next, __VA_ARGS__)
#define SILPIL_ATOMIC_ORDER(T)                                    \
  SILPIL_ATOMIC(atomicMin, T, value < old ? value : old, T value) \
  SILPIL_ATOMIC(atomicMax, T, value > old ? value : old, T value)
#define SILPIL_ATOMIC_BITS(T)                         \
  SILPIL_ATOMIC(atomicAnd, T, (old & value), T value) \
  SILPIL_ATOMIC(atomicOr, T, old | value, T value)    \
  SILPIL_ATOMIC(atomicXor, T, old ^ value, T value)
#define SILPIL_ATOMIC_INTEGER(T)                                                \
  SILPIL_ATOMIC(atomicAdd, T, old + value, T value)                             \
  SILPIL_ATOMIC(atomicExch, T, value, T value)                                  \
  SILPIL_ATOMIC(atomicCAS, T, old == compare ? value : old, T compare, T value) \
  SILPIL_ATOMIC_ORDER(T)                                                        \
  SILPIL_ATOMIC_BITS(T)

SILPIL_ATOMIC_INTEGER(int)
SILPIL_ATOMIC_INTEGER(unsigned)
SILPIL_ATOMIC_INTEGER(unsigned long long)
SILPIL_ATOMIC_ORDER(long long)
SILPIL_ATOMIC_BITS(long long)
SILPIL_ATOMIC(atomicSub, int, old - value, int value)
SILPIL_ATOMIC(atomicSub, unsigned, old - value, unsigned value)
SILPIL_ATOMIC(atomicInc, unsigned, old >= limit ? 0 : old + 1, unsigned limit)
SILPIL_ATOMIC(atomicDec, unsigned, old == 0 || old > limit ? limit : old - 1, unsigned limit)
SILPIL_ATOMIC(atomicCAS, unsigned short, old == compare ? value : old, unsigned short compare,
              unsigned short value)
SILPIL_ATOMIC(atomicAdd, float, old + value, float value)
SILPIL_ATOMIC(atomicAdd, double, old + value, double value)
SILPIL_ATOMIC(atomicExch, float, value, float value)

#undef SILPIL_ATOMIC_INTEGER
#undef SILPIL_ATOMIC_BITS
#undef SILPIL_ATOMIC_ORDER
#undef SILPIL_ATOMIC
#undef SILPIL_ATOMIC_IN

inline void __threadfence_block() { silpil_cpu::fence(silpil_cpu::Scope::kBlock); }
inline void __threadfence() { silpil_cpu::fence(silpil_cpu::Scope::kDevice); }
inline void __threadfence_system() { silpil_cpu::fence(silpil_cpu::Scope::kSystem); }
