#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "target-agent/emulator/checks/access_pool.h"
#include "target-agent/emulator/checks/memory_access.h"
#include "target-agent/emulator/checks/ordering.h"
#include "target-agent/emulator/memory/footprint.h"
#include "target-agent/emulator/memory/region.h"

namespace sil::emulator {

struct Access {
  static constexpr unsigned kModeBits = 3;
  static constexpr std::uint32_t kCodeMask = ~0U >> kModeBits;

  static std::uint32_t what_of(const void* code, Mode mode) {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(code)) << kModeBits |
           static_cast<std::uint32_t>(mode);
  }
  [[nodiscard]] Mode mode() const { return static_cast<Mode>(what % (1U << kModeBits)); }
  void set_mode(Mode mode) {
    what = what >> kModeBits << kModeBits | static_cast<std::uint32_t>(mode);
  }

  // The instruction's address, given any other in the same build.
  [[nodiscard]] const void* code_near(const void* other) const {
    constexpr std::uint32_t kHalf = kCodeMask / 2;
    const auto low = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(other));
    return static_cast<const char*>(other) + (((what >> kModeBits) - low + kHalf) & kCodeMask) -
           kHalf;
  }

  Time time;
  // Its number within the grid.
  std::uint32_t thread;
  // The low bits of the instruction's address, and the mode. Bit fields would be slow to store.
  std::uint32_t what;
};

struct Race {
  const Region* region;
  const std::byte* address;
  Access earlier;
  Access later;
  // False for the kinds that correct code has too, such as the read before an atomicCAS loop.
  bool certain;
};

// Finds the races of one launch, whatever order its threads happen to run in.
//
// For each cell of an array it keeps the last write and two of the reads: one unordered read is
// enough for a race. A page gets room for each of the three only when it first needs that, so an
// array that is only written takes a third.
class RaceDetector {
 public:
  // `give_up` is called for an array of which a part finds no room in `pool_bytes`.
  RaceDetector(std::function<void(const Race&)> report, std::function<void(const Region&)> give_up,
               std::size_t pool_bytes = AccessPool::default_bytes());

  // Thread `rank` of `block` runs from now on.
  void enter(BlockOrder& block, unsigned rank) {
    block_ = &block;
    rank_ = rank;
    thread_ = block.first_thread() + rank;
  }
  [[nodiscard]] std::uint32_t thread() const { return thread_; }
  // Does the work of check() where that is only to take note: a plain access to one cell, which
  // plainly comes after what it could race with. Returns whether it has.
  [[gnu::always_inline]] bool check_if_ordered(const Region& region, const MemoryAccess& access) {
    const auto [address, bytes, mode, code] = access;
    const std::size_t offset = region.offset_of(address);
    if (region.history.since != start_ || offset % bytes != 0) return false;
    const Region::Page& page = region.history.pages[offset / kPageBytes];
    Access* kept = page.accesses[writes(mode) ? kWrite : kRead];
    if (std::size_t{1} << page.shift != bytes || kept == nullptr) return false;
    const std::size_t cell = offset % kPageBytes / bytes;
    const auto is_past = [&](Slot slot) __attribute__((always_inline)) {
      return page.accesses[slot] == nullptr ||
             is_plainly_ordered(page.accesses[slot][cell], region);
    };
    if (!is_past(kWrite)) return false;
    if (writes(mode)) {
      if (!is_past(kRead) || !is_past(kOtherRead) || has_fences_ || !unsettled_.empty())
        return false;
    } else if (!is_past(kRead)) {
      // Only an act of synchronisation since that read could have ordered it.
      if (kept[cell].time != Clock::now() || page.accesses[kOtherRead] == nullptr) return false;
      kept = page.accesses[kOtherRead];
    }
    __builtin_prefetch(kept + cell + kCellsAhead, 1);
    kept[cell] = Access{Clock::now(), thread_, Access::what_of(code, mode)};
    return true;
  }
  // Whether each of its threads is the only one that has used its cell. keep() is then all that
  // these accesses need.
  bool is_alone(Region& region, const Stride& stride);
  void keep(Region& region, const Stride& stride);
  // Called before the access, which lies within `region`.
  void check(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
             const void* code);
  // The last write of this launch to any of these bytes, if there is one.
  [[nodiscard]] std::optional<Access> last_write(const Region& region, const void* address,
                                                 std::size_t bytes) const;
  // Marks that write as kUnderWay, or if it is so marked, gives it this time.
  void date_write(const Region& region, const void* address, std::size_t bytes, Time time);
  void fence(silpil_cpu::Scope scope);
  void pass_grid_barrier() { horizon_ = Clock::tick(); }

  // From now on it follows one of `parts` shares of the launch, in as much of its memory.
  void begin_share(unsigned parts);
  // Of the accesses since then.
  void add_footprint(const Region& region, Footprint& footprint) const;

  // Judges the last write, now that its value is in memory. Call it before other threads run.
  void settle() {
    if (!unsettled_.empty()) judge_unsettled();
  }

 private:
  static constexpr std::size_t kPageBytes = Region::kPageBytes;
  // Later threads mostly take the cells that follow.
  static constexpr std::size_t kCellsAhead = 32;

  // Indices of Region::Page::accesses.
  enum Slot : std::uint8_t { kWrite, kRead, kOtherRead };

  // Some bytes of a region that are accessed together.
  struct Cell {
    [[nodiscard]] Access kept(Slot slot) const {
      return page.accesses[slot] != nullptr ? page.accesses[slot][index] : Access{};
    }

    const Region& region;
    Region::Page& page;
    std::size_t index;
    const std::byte* address;
  };

  // A write that races unless it leaves the bytes as they were.
  struct Unsettled {
    Race race;
    Access* kept;
    std::size_t bytes;
    std::array<std::byte, 16> before;
  };

  // A call here would slow every hook, even where it is not made.
  [[nodiscard, gnu::always_inline]] bool is_plainly_ordered(const Access& earlier,
                                                            const Region& region) const {
    if (earlier.time < horizon_) return true;
    if (earlier.thread == thread_) return earlier.time != kUnderWay;
    // Another block's shared memory has the same addresses, but is not the same memory.
    return earlier.thread - block_->first_thread() < block_->threads()
               ? earlier.time < block_->last_barrier()
               : region.kind == Region::Kind::kShared;
  }
  [[nodiscard]] bool is_ordered(const Access& earlier, const Region& region) const;
  [[nodiscard]] bool is_handed_over(const Access& earlier) const;
  void read(const Cell& cell, Access access);
  void write(const Cell& cell, Access access);
  // Where the access is now kept. Null if the page had to be given up.
  Access* keep(const Cell& cell, Slot slot, Access access);
  Region::Page& page_at(Region& region, std::size_t offset) const;
  // Gives each cell the accesses that the page's `strides` stand for, or gives it up.
  void spell_out(const Region& region, Region::Page& page);
  // Splits the page's cells into ones of 2^shift bytes, or gives it up.
  void refine(const Region& region, Region::Page& page, unsigned shift);
  // Without it, the page is given up.
  Access* room_for(const Region& region, Region::Page& page, std::size_t accesses);
  // Calls `visit` with the kept write of this launch to each cell of these bytes.
  template <class Visit>
  void each_write(const Region& region, const void* address, std::size_t bytes,
                  const Visit& visit) const;
  void judge_unsettled();

  std::function<void(const Race&)> report_;
  std::function<void(const Region&)> give_up_;
  AccessPool pool_;
  Time start_;
  // All that came before is ordered: the launch, or the last grid barrier.
  Time horizon_;
  Time share_start_ = 0;
  Fences fences_;
  bool has_fences_ = false;
  std::vector<Unsettled> unsettled_;
  BlockOrder* block_ = nullptr;
  unsigned rank_ = 0;
  std::uint32_t thread_ = 0;
};

}  // namespace sil::emulator
