#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/races.h"
#include "target-agent/emulator/region.h"
#include "target-agent/emulator/stacks.h"

namespace sil::emulator {

class Grid;

// Checks each memory access of one launch: its bounds, whether it reads what was never written,
// and whether it races. An access that a GPU could not make ends the kernel.
class Monitor {
 public:
  explicit Monitor(Grid& grid);

  // Thread `rank` of `block` runs from now on, on the stack whose top is `stack`.
  void enter(BlockOrder& block, unsigned rank, const std::byte* stack) {
    stack_top_ = reinterpret_cast<std::uintptr_t>(stack);
    races_.enter(block, rank);
  }

  // Called before the access. `code` is the return address of the hook.
  void check(const void* address, std::size_t bytes, Mode mode, const void* code);

  // The same for a plain access, where it is as most are: in the region of the instruction's last,
  // and of no concern to another thread. False if check() is still needed.
  template <std::size_t kBytes, Mode kMode>
  [[gnu::always_inline]] bool check_if_usual(const void* address, const void* code) {
    Region& region = *recent_for(code);
    if (!region.holds(address, kBytes)) return is_local(address);
    if (is_ignored(region, kMode)) return true;
    const std::size_t offset = region.offset_of(address);
    constexpr std::array<std::uint8_t, kBytes> kWritten{};
    if (!writes(kMode) && !region.unset.empty() &&
        std::memcmp(&region.unset[offset], kWritten.data(), kBytes) != 0) {
      return false;
    }
    if (!races_.check_if_alone<kBytes, kMode>(region, offset, code)) return false;
    if (writes(kMode) && !region.unset.empty()) std::memset(&region.unset[offset], 0, kBytes);
    return true;
  }

  // Ends the kernel, unless the address is that of a local variable, which a GPU keeps in
  // registers.
  void reject_misaligned(const void* address, std::size_t alignment, const void* code);

  RaceDetector& races() { return races_; }

 private:
  [[nodiscard]] bool is_local(const void* address) const {
    return stack_top_ - reinterpret_cast<std::uintptr_t>(address) <= StackPool::kBytes;
  }
  static bool is_ignored(const Region& region, Mode mode) {
    return region.kind >= (writes(mode) ? Region::Kind::kUnchecked : Region::Kind::kInput);
  }
  Region*& recent_for(const void* code) {
    return recent_[reinterpret_cast<std::uintptr_t>(code) / 4 % recent_.size()];
  }
  Region* find(const void* address);
  Region& locate(const void* address, std::size_t bytes, Mode mode, const void* code);
  void follow(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
              const void* code);
  void report_unset(const Region& region, const std::byte* address, Mode mode, const void* code);
  void report_race(const Race& race);

  Grid& grid_;
  RaceDetector races_;
  std::uintptr_t stack_top_ = 0;
  Region parameters_;
  // Stands for the blocks that device code got from malloc or new.
  Region heap_;
  // By instruction, since each mostly keeps to one region.
  std::array<Region*, 1024> recent_{};
  const void* last_code_ = nullptr;
  bool suspects_unset_ = false;
  bool suspects_race_ = false;
  bool found_unset_ = false;
  bool found_race_ = false;
};

}  // namespace sil::emulator
