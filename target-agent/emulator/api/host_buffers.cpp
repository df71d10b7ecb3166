// The user's builds are linked to call these in place of the library's, so that leaks show.
#include "target-agent/emulator/api/host_buffers.h"

#include <cstdlib>
#include <new>

#include "target-agent/emulator/schedule/grid.h"
#include "target-agent/worker/holdings.h"

void* sil::emulator::note_host_buffer(void* block, std::size_t bytes) {
  if (Grid::running() == nullptr) worker::holdings().add(sil_module::kHostBuffers, block, bytes);
  return block;
}

namespace {

void* without_holding(void* block) {
  sil::worker::holdings().remove(sil_module::kHostBuffers, block);
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrappers.
extern "C" {
void* __wrap_calloc(std::size_t count, std::size_t each) {
  return sil::emulator::note_host_buffer(std::calloc(count, each), count * each);
}
void* __wrap_realloc(void* block, std::size_t bytes) {
  return sil::emulator::note_host_buffer(std::realloc(without_holding(block), bytes), bytes);
}
void __wrap_free(void* block) { std::free(without_holding(block)); }
// operator delete and operator delete[], without and with a size. Code does confuse the two.
void __wrap__ZdlPv(void* block) { ::operator delete(without_holding(block)); }
void __wrap__ZdlPvm(void* block, std::size_t /*bytes*/) { __wrap__ZdlPv(block); }
void __wrap__ZdaPv(void* block) { ::operator delete[](without_holding(block)); }
void __wrap__ZdaPvm(void* block, std::size_t /*bytes*/) { __wrap__ZdaPv(block); }
}
// NOLINTEND(bugprone-reserved-identifier)
