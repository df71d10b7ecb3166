#pragma once

#include "target-agent/emulator/include/silpil_cpu/hooks.h"

namespace sil::emulator {

// The user's line that made the call which returns to `code`, looking through inlined library
// functions. Its file is null if there is none. The first question about an address runs addr2line.
silpil_cpu::Site source_line_of(const void* code);

}  // namespace sil::emulator
