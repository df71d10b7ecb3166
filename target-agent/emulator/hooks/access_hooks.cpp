// .cu units are compiled with -fsanitize=thread,alignment, so they call these before each memory
// access, in host code too.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "target-agent/emulator/schedule/grid.h"

namespace {

using sil::emulator::Grid;
using sil::emulator::Mode;

[[gnu::always_inline]] inline void before_plain(const void* address, std::size_t bytes, Mode mode,
                                                const void* code) {
  if (Grid* grid = Grid::running()) grid->monitor().before_access(address, bytes, mode, code);
}

template <std::size_t kBytes, Mode kMode>
[[gnu::always_inline]] inline void before_sized(const void* address, const void* code) {
  if (Grid* grid = Grid::running())
    grid->monitor().before_plain_access<kBytes, kMode>(address, code);
}

// This is where a waiting thread yields.
template <std::size_t kBytes, Mode kMode>
void before_volatile(const void* address, const void* code) {
  Grid* grid = Grid::running();
  if (grid == nullptr) return;
  grid->poll(address, writes(kMode));
  grid->keep_in_step();
  grid->monitor().before_access(address, kBytes, kMode, code);
}

// What the compiler tells about a misaligned pointer.
struct TypeMismatch {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const void* type;
  std::uint8_t log_alignment;
  std::uint8_t use;
};
constexpr std::uint8_t kReferenceBinding = 2;
// No load or store of a GPU needs more.
constexpr std::size_t kWidestAccess = 16;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compiler's names.
#define SILPIL_ACCESS_HOOK(name, bytes, before, mode)                \
  void __tsan_##name##bytes(void* address) {                         \
    before<bytes, Mode::mode>(address, __builtin_return_address(0)); \
  }
#define SILPIL_ACCESS_HOOKS(bytes)                                         \
  SILPIL_ACCESS_HOOK(read, bytes, before_sized, kRead)                     \
  SILPIL_ACCESS_HOOK(write, bytes, before_sized, kWrite)                   \
  SILPIL_ACCESS_HOOK(volatile_read, bytes, before_volatile, kVolatileRead) \
  SILPIL_ACCESS_HOOK(volatile_write, bytes, before_volatile, kVolatileWrite)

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
void __tsan_read_range(void* address, std::size_t bytes) {
  before_plain(address, bytes, Mode::kRead, __builtin_return_address(0));
}
void __tsan_write_range(void* address, std::size_t bytes) {
  before_plain(address, bytes, Mode::kWrite, __builtin_return_address(0));
}
void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, const void* address) {
  Grid* grid = Grid::running();
  const std::size_t alignment = std::min(std::size_t{1} << mismatch->log_alignment, kWidestAccess);
  if (grid != nullptr && mismatch->use != kReferenceBinding &&
      reinterpret_cast<std::uintptr_t>(address) % alignment != 0)
    grid->monitor().before_misaligned_access(address, alignment, __builtin_return_address(0));
}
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
