#include "target-agent/reference/undefined_arithmetic.h"

#include <atomic>
#include <cfenv>

namespace sil::worker {
namespace {
std::atomic<bool> has_overflowed = false;
}  // namespace

void forget_undefined_arithmetic() {
  has_overflowed = false;
  std::feclearexcept(FE_INVALID);
}

bool has_met_undefined_arithmetic() { return has_overflowed || std::fetestexcept(FE_INVALID) != 0; }

// What the compiler's checks call in a reference. The linker renames them, so that they leave those
// of a sanitized worker alone. The arithmetic then wraps.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
#define SIL_NOTE_OVERFLOW(operation)                               \
  extern "C" void __wrap___ubsan_handle_##operation##_overflow() { \
    has_overflowed.store(true, std::memory_order_relaxed);         \
  }

SIL_NOTE_OVERFLOW(add)
SIL_NOTE_OVERFLOW(sub)
SIL_NOTE_OVERFLOW(mul)
SIL_NOTE_OVERFLOW(negate)
SIL_NOTE_OVERFLOW(divrem)
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace sil::worker
