// What translated PTX calls at its loads and stores. Only a kernel's threads run such code.
#include <algorithm>
#include <cstring>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/schedule/grid.h"
#include "target-agent/worker/placement.h"

using sil::emulator::device;
using sil::emulator::Grid;
using sil::emulator::Mode;

namespace silpil_cpu {

namespace {

void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

constexpr Mode mode_of(Plain plain) { return plain == Plain::kStore ? Mode::kWrite : Mode::kRead; }

// Blames the array that is nearest.
void check_local(const PtxThread& thread, const sil::emulator::MemoryAccess& access) {
  const auto address = reinterpret_cast<Address>(access.address);
  std::span<unsigned char> nearest;
  Address least = ~Address{0};
  for (const LocalFrame* frame = thread.frame; frame != nullptr; frame = frame->caller) {
    for (const LocalArray& array : frame->arrays) {
      const Address offset = address - reinterpret_cast<Address>(frame->start + array.offset);
      const bool starts_within = offset < array.bytes;
      if (starts_within && offset + access.bytes <= array.bytes && offset % access.bytes == 0)
        return;
      const Address distance = starts_within ? 0 : std::min(0 - offset, offset - array.bytes);
      if (distance >= least) continue;
      least = distance;
      nearest = {frame->start + array.offset, array.bytes};
    }
  }
  const sil::emulator::Region region{std::as_writable_bytes(nearest), "((char*)a local array)"};
  Grid::running()->monitor().announce([&](auto& check) {
    if (region.holds(access.address, access.bytes)) {
      check.on_misaligned_access(region, access.address, access.bytes, access.code);
    } else {
      check.on_stray_access(device(), nearest.empty() ? nullptr : &region, access);
    }
  });
}

}  // namespace

template <unsigned kBytes, Plain kPlain>
void before_plain(Address address, const Site* site) {
  sil::emulator::Monitor& monitor = Grid::running()->monitor();
  if (address % kBytes != 0) [[unlikely]]
    return monitor.before_misaligned_plain_access(
        {pointer_to(address), kBytes, mode_of(kPlain), site});
  monitor.before_plain_access<kBytes, mode_of(kPlain)>(pointer_to(address), site);
  if (kPlain == Plain::kReadOnlyLoad)
    monitor.after_read_only_load(pointer_to(address), kBytes, site);
}

template <unsigned kBytes, Plain kPlain>
void before_unleased(Address address, const Site* site, Lease& lease) {
  Grid& grid = *Grid::running();
  const sil::emulator::MemoryAccess access{pointer_to(address), kBytes, mode_of(kPlain), site};
  if (!grid.monitor().renew(lease, access, kPlain == Plain::kReadOnlyLoad, grid.is_sweeping()))
    before_plain<kBytes, kPlain>(address, site);
}

#define SILPIL_PTX_ACCESS_HOOK(bytes, plain)                             \
  template void before_plain<bytes, Plain::plain>(Address, const Site*); \
  template void before_unleased<bytes, Plain::plain>(Address, const Site*, Lease&);
#define SILPIL_PTX_ACCESS_HOOKS(bytes)  \
  SILPIL_PTX_ACCESS_HOOK(bytes, kLoad)  \
  SILPIL_PTX_ACCESS_HOOK(bytes, kStore) \
  SILPIL_PTX_ACCESS_HOOK(bytes, kReadOnlyLoad)
SILPIL_PTX_ACCESS_HOOKS(1)
SILPIL_PTX_ACCESS_HOOKS(2)
SILPIL_PTX_ACCESS_HOOKS(4)
SILPIL_PTX_ACCESS_HOOKS(8)
SILPIL_PTX_ACCESS_HOOKS(16)
#undef SILPIL_PTX_ACCESS_HOOKS
#undef SILPIL_PTX_ACCESS_HOOK

void before_use(const PtxThread& thread, Address address, unsigned bytes, Use use,
                const Site* site) {
  constexpr Mode kModes[] = {Mode::kRead,          Mode::kWrite,        Mode::kVolatileRead,
                             Mode::kVolatileWrite, Mode::kVolatileRead, Mode::kVolatileWrite,
                             Mode::kExchange,      Mode::kAtomic};
  const Mode mode = kModes[static_cast<int>(use)];
  const void* pointer = pointer_to(address);
  Grid& grid = *Grid::running();
  if (grid.monitor().is_local(pointer)) return check_local(thread, {pointer, bytes, mode, site});
  // This is where a waiting thread yields. An atomic does so afterwards.
  if (use >= Use::kRelaxedLoad && use <= Use::kVolatileStore) grid.poll(pointer, writes(mode));
  if (use == Use::kVolatileLoad || use == Use::kVolatileStore) grid.keep_in_step();
  if (address % bytes != 0) grid.monitor().before_misaligned_access(pointer, bytes, site);
  grid.monitor().before_access(pointer, bytes, mode, site);
}

void open_frame(PtxThread& thread, LocalFrame& frame) {
  frame.caller = std::exchange(thread.frame, &frame);
  for (const LocalArray& array : frame.arrays)
    std::memset(frame.start + array.offset, sil::worker::leftover_poison(device().run),
                array.bytes);
}

unsigned to_shared_space(Address address) {
  const sil::emulator::KernelLaunch& launch = Grid::running()->launch();
  return launch.program->to_shared_space(*launch.translated, address);
}

bool is_in_local_space(Address address) {
  return Grid::running()->monitor().is_local(pointer_to(address));
}

bool is_in_constant_space(Address address) {
  const PtxProgram& program = Grid::running()->launch().program->description;
  for (unsigned i = 0; i < program.variables.count; ++i) {
    const PtxVariable& variable = program.variables.first[i];
    if (variable.space == PtxVariable::kConstant && address - program.addresses[i] < variable.bytes)
      return true;
  }
  return false;
}

}  // namespace silpil_cpu
