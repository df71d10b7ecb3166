#include "target-agent/emulator/checks/monitor.h"

namespace sil::emulator {

Monitor::Monitor(RunningKernel& kernel, AddressSpace& space, std::span<const std::byte> parameters,
                 bool sees_all)
    : space_(space), checks_(kernel), sees_all_(sees_all) {
  parameters_.bytes = {const_cast<std::byte*>(parameters.data()), parameters.size()};
  parameters_.kind = heap_.kind = Region::Kind::kUnchecked;
  recent_.fill(&parameters_);
}

void Monitor::before_access(const void* address, std::size_t bytes, Mode mode, const void* code) {
  if (!sees_all_ || is_local(address)) return;
  Region* region = recent_for(code);
  if (!region->holds(address, bytes)) region = locate(address, bytes, mode, code);
  if (region == nullptr) return;
  has_foreign_write_ |= writes(mode) && !region->has_own_pages;
  if (is_ignored(*region, mode)) return;
  if (region->open_leases != 0) leases_.close_near(*region, address, bytes);
  // Not before a read: the hooks of a structure's copy both come before it.
  if (writes(mode)) finish_writes();
  announce([&](auto& check) { check.on_access(*region, {address, bytes, mode, code}); });
}

void Monitor::before_misaligned_access(const void* address, std::size_t alignment,
                                       const void* code) {
  // A GPU keeps local variables in registers.
  if (!sees_all_ || is_local(address)) return;
  const Region* region = find(address);
  // A stray pointer is better explained by the access that follows.
  if (region == nullptr || region->kind == Region::Kind::kUnchecked) return;
  announce([&](auto& check) { check.on_misaligned_access(*region, address, alignment, code); });
}

void Monitor::before_misaligned_plain_access(const MemoryAccess& access) {
  before_misaligned_access(access.address, access.bytes, access.code);
  before_access(access.address, access.bytes, access.mode, access.code);
}

Region* Monitor::find(const void* address) {
  if (parameters_.holds(address)) return &parameters_;
  if (Region* region = space_.shared.region_at(address)) return region;
  if (Region* region = space_.memory.region_at(address)) return region;
  if (heap_.bytes = space_.memory.heap_block_at(address); !heap_.bytes.empty()) return &heap_;
  return space_.has_hosts_variables ? space_.statics.region_at(address) : nullptr;
}

Region* Monitor::locate(const void* address, std::size_t bytes, Mode mode, const void* code) {
  Region* region = find(address);
  if (region != nullptr &&
      (region->holds(address, bytes) || region->kind == Region::Kind::kUnchecked))
    return recent_for(code) = region;
  const MemoryAccess access{address, bytes, mode, code};
  for (const Region& array : space_.host_arguments) {
    if (region != nullptr || !array.holds(address)) continue;
    announce([&](auto& check) { check.on_host_access(array, access); });
    return nullptr;
  }
  announce([&](auto& check) { check.on_stray_access(space_, region, access); });
  return nullptr;
}

}  // namespace sil::emulator
