#pragma once

#include <cstddef>

namespace sil::emulator {

// Counts a block from malloc or new[] towards leaks, unless device code asked for it. Returns it.
void* note_host_buffer(void* block, std::size_t bytes);

}  // namespace sil::emulator
