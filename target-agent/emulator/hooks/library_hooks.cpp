// The user's builds are linked to call these in place of the C and C++ library's functions, whose
// work the compiler's hooks don't see.
#include <cstdlib>
#include <cstring>
#include <new>

#include "target-agent/emulator/api/host_buffers.h"
#include "target-agent/emulator/device.h"
#include "target-agent/emulator/schedule/grid.h"

namespace {

using sil::emulator::Grid;
using sil::emulator::Mode;

void before_bulk(const void* address, std::size_t bytes, Mode mode, const void* code) {
  Grid* grid = Grid::checking();
  if (grid != nullptr && bytes != 0) grid->monitor().before_access(address, bytes, mode, code);
}

void* copy(void* to, const void* from, std::size_t bytes, const void* code) {
  before_bulk(from, bytes, Mode::kRead, code);
  before_bulk(to, bytes, Mode::kWrite, code);
  return std::memmove(to, from, bytes);
}

// `block` is null if the allocation failed.
void* note_allocation(void* block, std::size_t bytes) {
  if (block == nullptr && sil::os::are_mappings_limited() && bytes < sil::os::physical_memory())
    sil::worker::abandon_for_memory("no memory is left for its own allocations");
  if (Grid::running() != nullptr && block != nullptr) {
    Grid::running()->forbid_split();
    sil::emulator::device().repeats.note_other_effect();
    sil::emulator::device().memory.add_heap_block({static_cast<std::byte*>(block), bytes});
  }
  return block;
}

// `new` throws in host code, but returns null in a kernel.
void* note_new(void* block, std::size_t bytes) {
  note_allocation(block, bytes);
  if (block == nullptr && Grid::running() == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrappers.
extern "C" {
void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) {
  return copy(to, from, bytes, __builtin_return_address(0));
}
void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  return copy(to, from, bytes, __builtin_return_address(0));
}
void* __wrap_memset(void* to, int value, std::size_t bytes) {
  before_bulk(to, bytes, Mode::kWrite, __builtin_return_address(0));
  return std::memset(to, value, bytes);
}
void* __wrap_malloc(std::size_t bytes) {
  return sil::emulator::note_host_buffer(note_allocation(std::malloc(bytes), bytes), bytes);
}
// operator new and operator new[]. The user's code gives their blocks to the real operator delete.
void* __wrap__Znwm(std::size_t bytes) {
  return note_new(::operator new(bytes, std::nothrow), bytes);
}
void* __wrap__Znam(std::size_t bytes) {
  return sil::emulator::note_host_buffer(note_new(::operator new[](bytes, std::nothrow), bytes),
                                         bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier)
