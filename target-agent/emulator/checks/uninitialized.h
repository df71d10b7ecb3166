#pragma once

#include <fmt/core.h>

#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/checks/wording.h"

namespace sil::emulator {

// Finds reads of bytes that nothing has written. Correct code may load a value and never use it,
// so a load is only suspected. An atomic's result depends on what it found, so that is a fault.
class UninitializedCheck final : public Check {
 public:
  static constexpr const char* kName = "uninitialized-reads";
  using Check::Check;

  [[gnu::always_inline]] bool try_plain_access(Region& region,
                                               const MemoryAccess& access) override {
    if (!region.unset.is_following()) return true;
    const std::size_t offset = region.offset_of(access.address);
    if (offset % access.bytes != 0) return false;
    if (!writes(access.mode)) return !region.unset.any_aligned(offset, access.bytes);
    region.unset.mark_written_aligned(offset, access.bytes);
    return true;
  }

  bool allows_stride(Region& region, const Stride& stride) override {
    return !region.unset.is_following() || writes(stride.first.mode) ||
           !region.unset.first_in(region.offset_of(stride.first.address),
                                  stride.count * stride.first.bytes);
  }

  void on_stride(Region& region, const Stride& stride) override {
    if (!region.unset.is_following() || !writes(stride.first.mode)) return;
    region.unset.mark_written(region.offset_of(stride.first.address),
                              stride.count * stride.first.bytes);
  }

  void on_access(Region& region, const MemoryAccess& access) override {
    if (!region.unset.is_following()) return;
    const std::size_t offset = region.offset_of(access.address);
    const std::optional<std::size_t> unset = region.unset.first_in(offset, access.bytes);
    if (!unset) return;
    if (access.mode == Mode::kAtomic ? !has_found_ : !writes(access.mode) && !has_suspected_)
      report(region, *unset, access);
    if (writes(access.mode)) region.unset.mark_written(offset, access.bytes);
  }

 private:
  [[gnu::noinline]] void report(const Region& region, std::size_t offset,
                                const MemoryAccess& access) {
    // Code without hooks, such as the math library, may have written it.
    if (region.bytes[offset] != std::byte{region.poison}) return;
    const bool certain = access.mode == Mode::kAtomic;
    v1::Fault fault = fault_in(region, v1::Fault::UNINITIALIZED);
    const std::string place = cite(fault, access.code);
    fault.set_message(fmt::format("{} {} {}{}, which nothing had written",
                                  kernel_.describe_thread(), verb_of(access.mode),
                                  region.element_at(&region.bytes[offset]), place));
    if (kernel_.waives(fault)) return;
    (certain ? has_found_ : has_suspected_) = true;
    certain ? kernel_.report(fault) : kernel_.suspect(fault);
  }

  bool has_found_ = false;
  bool has_suspected_ = false;
};

}  // namespace sil::emulator
