// What device code calls. Functions that are also compiled for the host may call some of it there.
#include <fmt/core.h>

#include <cstdio>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/hooks/kernel_faults.h"
#include "target-agent/emulator/schedule/grid.h"

using sil::emulator::device;
using sil::emulator::Grid;
using sil::emulator::Mode;

namespace {

Grid& running_grid() {
  if (Grid* grid = Grid::running()) return *grid;
  sil::worker::abandon({sil::wire::make_fault(
      sil::v1::Fault::BUILD_ERROR,
      "host code called a barrier, a warp function or __trap(), which only device code can")});
}

}  // namespace

void sil::emulator::end_kernel(cudaError_t error, const std::string& what, silpil_cpu::Site site) {
  Grid& grid = running_grid();
  sil::v1::Fault fault = sil::emulator::cuda_fault(
      error, fmt::format("{}: {} {}", sil::emulator::text_of(site), grid.describe_thread(), what));
  sil::emulator::add_line(fault, site);
  grid.fail(std::move(fault));
}

namespace silpil_cpu {

void unsupported(const char* construct, Site site) { sil::emulator::refuse(construct, site); }
void trap(Site site) { sil::emulator::end_kernel(cudaErrorLaunchFailure, "trapped", site); }

BarrierVotes block_barrier(bool vote, Site site) {
  return running_grid().block_barrier(vote, site);
}
void grid_barrier(Site site) { running_grid().grid_barrier(site); }
bool launch_is_cooperative() { return running_grid().launch().cooperative; }

unsigned long long warp_collective(WarpOperation operation, unsigned mask, unsigned long long value,
                                   unsigned source, Site site) {
  return running_grid().warp_collective(operation, mask, value, source, site);
}
unsigned converged_lanes(Site site) { return running_grid().converged_lanes(site); }
unsigned lane_index() { return running_grid().lane(); }

void before_atomic(const void* address, unsigned bytes, bool is_exchange) {
  Grid* grid = Grid::checking();
  if (grid == nullptr) return;
  const void* code = __builtin_return_address(0);
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0)
    grid->monitor().before_misaligned_access(address, bytes, code);
  grid->monitor().before_access(address, bytes, is_exchange ? Mode::kExchange : Mode::kAtomic,
                                code);
}
void after_atomic(const void* address, unsigned /*bytes*/, bool changed, Scope /*scope*/) {
  if (Grid* grid = Grid::running()) grid->poll(address, changed);
}
void fence(Scope scope) {
  Grid* grid = Grid::running();
  if (grid == nullptr) return;
  if (Grid::checking() != nullptr)
    grid->monitor().announce([&](auto& check) { check.on_fence(scope); });
  grid->poll(nullptr, true);
}
void pause() {
  if (Grid* grid = Grid::running()) grid->poll(nullptr, false);
}
long long clock_ticks() {
  // A count of calls, so that runs repeat exactly.
  constexpr long long kTicksPerCall = 1000;
  static long long ticks = 0;
  device().repeats.note_other_effect();
  pause();
  return ticks += kTicksPerCall;
}

SharedVariable* declare_shared(const char* name, size_t bytes, size_t element_bytes,
                               bool in_function) {
  return &device().shared.declare(name, bytes, element_bytes, in_function);
}
void* shared_address(SharedVariable* variable) { return variable->storage.bytes().data(); }
void use_shared(SharedVariable* variable) {
  if (!variable->in_use) running_grid().use_shared(*variable);
}
void* dynamic_shared_address() { return device().shared.dynamic_address(); }
unsigned dynamic_shared_bytes() { return running_grid().launch().dynamic_shared_bytes; }

}  // namespace silpil_cpu

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name for a wrapper.
extern "C" [[noreturn]] void __wrap___assert_fail(const char* condition, const char* file,
                                                  unsigned line, const char* /*function*/) {
  if (Grid::running() != nullptr)
    sil::emulator::end_kernel(cudaErrorAssert, fmt::format("failed assert({})", condition),
                              {file, line});
  std::fprintf(stderr, "%s:%u: assertion `%s` failed\n", file, line, condition);
  std::abort();
}
// NOLINTEND(bugprone-reserved-identifier)
