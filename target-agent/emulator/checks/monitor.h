#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "target-agent/emulator/checks/all_checks.h"
#include "target-agent/emulator/checks/leases.h"
#include "target-agent/emulator/limits.h"

namespace sil::emulator {

// Stands between one launch and its checks. It traces each memory access to its region, so that no
// check has to, and announces it. It judges nothing itself.
//
// A front end calls it before each access, and the scheduler at each switch of threads. Both
// announce their other events directly. A call does not return if a check ends the kernel.
class Monitor {
 public:
  // `parameters` are the kernel's own. All three must outlive this. Unless `sees_all`, the code
  // announces only some of its accesses, and then none is passed on.
  Monitor(RunningKernel& kernel, AddressSpace& space, std::span<const std::byte> parameters,
          bool sees_all = true);

  // Calls `event` with each check.
  template <class Event>
  [[gnu::always_inline]] void announce(const Event& event) {
    checks_.announce(event);
  }

  // Threads keep their local variables below `top` from now on.
  void use_stack(const std::byte* top) { stack_top_ = reinterpret_cast<std::uintptr_t>(top); }
  void switch_thread(BlockOrder& block, unsigned rank) {
    announce([&](auto& check) { check.on_thread_switch(block, rank); });
  }
  // Call it before another thread runs.
  void finish_writes() {
    announce([](auto& check) { check.on_writes_done(); });
  }

  void before_access(const void* address, std::size_t bytes, Mode mode, const void* code);

  // The same for a plain load or store. It is fast where that is as most are: in the region of the
  // instruction's last, and of no concern to any check.
  template <std::size_t kBytes, Mode kMode>
  [[gnu::always_inline]] void before_plain_access(const void* address, const void* code) {
    Region& region = *recent_for(code);
    if (!region.holds(address, kBytes)) {
      if (is_local(address)) return;
    } else if (writes(kMode) ? region.has_own_pages : !is_ignored(region, kMode)) {
      if (region.open_leases == 0 &&
          checks_.try_plain_access(region, {address, kBytes, kMode, code}))
        return;
    } else if (!writes(kMode)) {
      return;
    }
    before_access(address, kBytes, kMode, code);
  }

  // Before a plain access that the instruction's lease does not allow. True if a new one does, and
  // the access needs no other call. Unless `is_sweeping`, only reads of inputs get one.
  [[gnu::always_inline]] bool renew(silpil_cpu::Lease& lease, const MemoryAccess& access,
                                    bool is_read_only, bool is_sweeping) {
    const bool was_open = lease.is_open;
    if (was_open) leases_.close(lease);
    Region& region = *recent_for(access.code);
    if (!region.holds(access.address, access.bytes) ||
        reinterpret_cast<std::uintptr_t>(access.address) % access.bytes != 0)
      return false;
    if (region.kind == Region::Kind::kInput && !writes(access.mode)) {
      // A stride is the quicker of the two, until it breaks.
      is_sweeping && !was_open ? leases_.stride_through_input(lease, region, access)
                               : leases_.free_reads(lease, region, access.bytes);
      return true;
    }
    return is_sweeping && Leases::enters_page(region, access) &&
           leases_.open(lease, region, access, is_read_only);
  }
  // The scheduler fits each stretch of a sweep to them, and closes them when the sweep ends.
  Leases& leases() { return leases_; }

  // Whether a thread has written outside the regions that have their own pages, since the last
  // call.
  bool take_foreign_write() { return std::exchange(has_foreign_write_, false); }

  // Before an access whose address is no multiple of `alignment`.
  void before_misaligned_access(const void* address, std::size_t alignment, const void* code);
  // The same for a load or store whose address is no multiple of its size, with before_access().
  void before_misaligned_plain_access(const MemoryAccess& access);

  // The load that was just announced counts on nothing having written there since the launch.
  void after_read_only_load(const void* address, std::size_t bytes, const void* code) {
    const Region& region = *recent_for(code);
    if (region.kind != Region::Kind::kGlobal || !region.holds(address, bytes)) return;
    announce([&](auto& check) {
      check.on_read_only_load(region, {address, bytes, Mode::kRead, code});
    });
  }

  [[nodiscard]] bool is_local(const void* address) const {
    return stack_top_ - reinterpret_cast<std::uintptr_t>(address) <= kStackBytes;
  }

 private:
  static bool is_ignored(const Region& region, Mode mode) {
    return region.kind >= (writes(mode) ? Region::Kind::kUnchecked : Region::Kind::kInput);
  }
  Region*& recent_for(const void* code) {
    return recent_[reinterpret_cast<std::uintptr_t>(code) / 4 % recent_.size()];
  }
  Region* find(const void* address);
  // Null for an access that no region holds, which it announces.
  Region* locate(const void* address, std::size_t bytes, Mode mode, const void* code);

  AddressSpace& space_;
  AllChecks checks_;
  Leases leases_{checks_};
  bool sees_all_;
  bool has_foreign_write_ = false;
  std::uintptr_t stack_top_ = 0;
  Region parameters_;
  // Stands for the blocks that device code got from malloc or new.
  Region heap_;
  // By instruction, since each mostly keeps to one region.
  std::array<Region*, 1024> recent_{};
};

}  // namespace sil::emulator
