// .cu units are compiled with -fsanitize=thread, so they call these before each memory access, in
// host code too. Only volatile accesses matter yet: they are where a waiting thread yields.
#include <cstddef>
#include <cstdint>

#include "target-agent/emulator/grid.h"

namespace {

using sil::emulator::Grid;

void before_volatile(const void* address, bool writes) {
  Grid* grid = Grid::running();
  if (grid == nullptr) return;
  grid->poll(address, writes);
  grid->keep_in_step();
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compiler's names.
#define SILPIL_ACCESS_HOOKS(bytes)                                                     \
  void __tsan_read##bytes(void*) {}                                                    \
  void __tsan_write##bytes(void*) {}                                                   \
  void __tsan_volatile_read##bytes(void* address) { before_volatile(address, false); } \
  void __tsan_volatile_write##bytes(void* address) { before_volatile(address, true); }

// These replace the atomics of host code, and so must do their work.
#define SILPIL_UPDATE_HOOK(bits, T, name, builtin)           \
  T __tsan_atomic##bits##_##name(T* address, T value, int) { \
    return builtin(address, value, __ATOMIC_SEQ_CST);        \
  }
#define SILPIL_EXCHANGE_HOOK(bits, T, strength)                                                 \
  bool __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int, \
                                                         int) {                                 \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,       \
                                       __ATOMIC_SEQ_CST);                                       \
  }
#define SILPIL_ATOMIC_HOOKS(bits, T)                           \
  T __tsan_atomic##bits##_load(const T* address, int) {        \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);         \
  }                                                            \
  void __tsan_atomic##bits##_store(T* address, T value, int) { \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);        \
  }                                                            \
  SILPIL_UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)   \
  SILPIL_UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)   \
  SILPIL_UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)   \
  SILPIL_UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)   \
  SILPIL_UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)     \
  SILPIL_UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)   \
  SILPIL_UPDATE_HOOK(bits, T, fetch_nand, __atomic_fetch_nand) \
  SILPIL_EXCHANGE_HOOK(bits, T, strong)                        \
  SILPIL_EXCHANGE_HOOK(bits, T, weak)

extern "C" {
void __tsan_init() {}
void __tsan_vptr_update(void*, void*) {}
void __tsan_read_range(void*, std::size_t) {}
void __tsan_write_range(void*, std::size_t) {}
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
SILPIL_ACCESS_HOOKS(1)
SILPIL_ACCESS_HOOKS(2)
SILPIL_ACCESS_HOOKS(4)
SILPIL_ACCESS_HOOKS(8)
SILPIL_ACCESS_HOOKS(16)
SILPIL_ATOMIC_HOOKS(8, std::uint8_t)
SILPIL_ATOMIC_HOOKS(16, std::uint16_t)
SILPIL_ATOMIC_HOOKS(32, std::uint32_t)
SILPIL_ATOMIC_HOOKS(64, std::uint64_t)
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
