#pragma once

#include <fmt/core.h>

#include "proto/wire/faults.h"
#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/checks/wording.h"
#include "target-agent/emulator/faults.h"
#include "target-agent/worker/placement.h"

namespace sil::emulator {

// Ends the kernel at an access to even one byte that is not device memory, and names the array
// that was most likely meant.
class BoundsCheck final : public Check {
 public:
  static constexpr const char* kName = "exact-bounds";
  using Check::Check;

  void on_stray_access(const AddressSpace& space, const Region* region,
                       const MemoryAccess& access) override {
    v1::Fault fault =
        with_place(region != nullptr ? beyond(*region, access) : explain(space, access),
                   kernel_.describe_thread(), access.code);
    // Only an argument is given room for a waived access to land in.
    if (fault.argument().empty() || !kernel_.waives(fault)) kernel_.fail(std::move(fault));
  }

 private:
  static v1::Fault beyond(const Region& region, const MemoryAccess& access) {
    const auto offset = static_cast<std::ptrdiff_t>(
        region.holds(access.address) ? region.bytes.size() : region.offset_of(access.address));
    v1::Fault fault = worker::out_of_bounds(region.name, region.type, region.bytes.size(), offset,
                                            verb_of(access.mode));
    if (!region.is_argument) fault.clear_argument();
    return fault;
  }

  // For an address in no region.
  static v1::Fault explain(const AddressSpace& space, const MemoryAccess& access) {
    const void* address = access.address;
    const char* verb = verb_of(access.mode);
    if (const Region* freed = space.memory.find_freed(address)) {
      return wire::make_fault(
          v1::Fault::OUT_OF_BOUNDS,
          fmt::format("{} {} after it was freed", verb, freed->element_at(address)));
    }
    for (const Region* near : {space.shared.guarding(address), space.memory.guarding(address),
                               space.statics.preceding(address)}) {
      if (near != nullptr) return beyond(*near, access);
    }
    return cuda_fault(cudaErrorIllegalAddress,
                      fmt::format("{} {}, which is not device memory", verb, address));
  }
};

}  // namespace sil::emulator
