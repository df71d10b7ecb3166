#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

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
    if (region.unset.empty()) return true;
    std::uint8_t* flags = &region.unset[region.offset_of(access.address)];
    if (!writes(access.mode)) return std::memcmp(flags, kAllWritten.data(), access.bytes) == 0;
    std::memset(flags, 0, access.bytes);
    return true;
  }

  void on_access(Region& region, const MemoryAccess& access) override {
    if (region.unset.empty()) return;
    std::uint8_t* flags = &region.unset[region.offset_of(access.address)];
    if (!any_set(flags, access.bytes)) return;
    if (access.mode == Mode::kAtomic ? !has_found_ : !writes(access.mode) && !has_suspected_)
      report(region, std::find(flags, flags + access.bytes, 1) - region.unset.data(), access);
    if (writes(access.mode)) std::memset(flags, 0, access.bytes);
  }

 private:
  static constexpr std::array<std::uint8_t, 16> kAllWritten{};

  static bool any_set(const std::uint8_t* flags, std::size_t count) {
    if (count != sizeof(std::uint32_t)) return std::memchr(flags, 1, count) != nullptr;
    return std::memcmp(flags, kAllWritten.data(), sizeof(std::uint32_t)) != 0;
  }

  [[gnu::noinline]] void report(const Region& region, std::size_t offset,
                                const MemoryAccess& access) {
    // Code without hooks, such as the math library, may have written it.
    if (region.bytes[offset] != std::byte{region.poison}) return;
    const bool certain = access.mode == Mode::kAtomic;
    (certain ? has_found_ : has_suspected_) = true;
    v1::Fault fault = fault_in(region, v1::Fault::UNINITIALIZED);
    const std::string place = cite(fault, access.code);
    fault.set_message(fmt::format("{} {} {}{}, which nothing had written",
                                  kernel_.describe_thread(), verb_of(access.mode),
                                  region.element_at(&region.bytes[offset]), place));
    certain ? kernel_.report(fault) : kernel_.suspect(fault);
  }

  bool has_found_ = false;
  bool has_suspected_ = false;
};

}  // namespace sil::emulator
