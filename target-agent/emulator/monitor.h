#pragma once

#include <array>
#include <cstddef>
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
  void check(const void* address, std::size_t bytes, Mode mode, const void* code) {
    if (is_local(address)) return;
    Region*& recent = recent_[reinterpret_cast<std::uintptr_t>(code) / 4 % recent_.size()];
    if (!recent->holds(address, bytes)) recent = &locate(address, bytes, mode, code);
    if (recent->kind == Region::Kind::kUnchecked) return;
    if (recent->kind == Region::Kind::kInput && !writes(mode)) return;
    follow(*recent, static_cast<const std::byte*>(address), bytes, mode, code);
  }

  // Ends the kernel, unless the address is that of a local variable, which a GPU keeps in
  // registers.
  void reject_misaligned(const void* address, std::size_t alignment, const void* code);

  RaceDetector& races() { return races_; }

 private:
  [[nodiscard]] bool is_local(const void* address) const {
    return stack_top_ - reinterpret_cast<std::uintptr_t>(address) <= StackPool::kBytes;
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
