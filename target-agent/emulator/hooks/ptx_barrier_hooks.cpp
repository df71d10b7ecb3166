// Barriers in shared memory, and barriers for a part of a block.
#include <bit>

#include "target-agent/emulator/hooks/kernel_faults.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/schedule/grid.h"

namespace silpil_cpu {
namespace {
using sil::emulator::Grid;

struct MemoryBarrier {
  unsigned pending;
  unsigned expected : 31;
  unsigned parity : 1;
};

// The detectors see a read, which must be ordered after the barrier was set up.
MemoryBarrier& use_barrier(Address address, const Site* site) {
  before_use({}, address, sizeof(MemoryBarrier), Use::kLoad, site);
  if (!Grid::running()->phases_of(address).has_begun)
    sil::emulator::end_kernel(cudaErrorLaunchFailure, "used a barrier that is not set up", *site);
  return *reinterpret_cast<MemoryBarrier*>(address);
}

}  // namespace

void init_barrier(Address barrier, unsigned count, const Site* site) {
  before_use({}, barrier, sizeof(MemoryBarrier), Use::kStore, site);
  *reinterpret_cast<MemoryBarrier*>(barrier) = {count, count, 0};
  Grid::running()->phases_of(barrier) = {.has_begun = true};
}

unsigned long long arrive_at_barrier(Address barrier, unsigned count, bool drops_out,
                                     const Site* site) {
  MemoryBarrier& state = use_barrier(barrier, site);
  fence(Scope::kBlock);
  const auto before = std::bit_cast<unsigned long long>(state);
  if (count > state.pending)
    sil::emulator::end_kernel(cudaErrorLaunchFailure, "arrived at a barrier too often", *site);
  if (drops_out) state.expected -= count;
  state.pending -= count;
  if (state.pending == 0) {
    state = {state.expected, state.expected, state.parity ^ 1U};
    Grid::running()->phases_of(barrier).complete();
  }
  return before;
}

unsigned pending_count_in(unsigned long long state) {
  return std::bit_cast<MemoryBarrier>(state).pending;
}

unsigned parity_in(unsigned long long state) { return std::bit_cast<MemoryBarrier>(state).parity; }

bool test_barrier(Address barrier, unsigned parity, const Site* site) {
  Grid& grid = *Grid::running();
  if (use_barrier(barrier, site).parity == parity % 2) {
    grid.let_others_run();
    return false;
  }
  grid.acquire(grid.phases_of(barrier).observe());
  return true;
}

void named_barrier(unsigned name, unsigned threads, bool waits, const Site* site) {
  if (name >= sil::emulator::kNamedBarriers || threads % sil::emulator::kWarpSize != 0) {
    sil::emulator::end_kernel(cudaErrorIllegalInstruction,
                              "used a barrier above 15, or one for a part of a warp", *site);
  }
  fence(Scope::kBlock);
  Grid::running()->named_barrier(name, threads, waits);
}

}  // namespace silpil_cpu
