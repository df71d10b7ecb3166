#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "target-agent/emulator/checks/memory_access.h"
#include "target-agent/emulator/checks/ordering.h"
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

// The last write to some bytes, and two of the reads: one unordered read is enough for a race.
struct Cell {
  Access write;
  std::array<Access, 2> reads;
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
class RaceDetector {
 public:
  explicit RaceDetector(std::function<void(const Race&)> report);

  // Thread `rank` of `block` runs from now on.
  void enter(BlockOrder& block, unsigned rank) {
    block_ = &block;
    rank_ = rank;
    thread_ = block.first_thread() + rank;
  }
  // Does the work of check() where that is only to take note: a plain access to one cell, which no
  // other thread of this launch has used. Returns whether it has.
  [[gnu::always_inline]] bool check_if_alone(const Region& region, const MemoryAccess& access) {
    const auto [address, bytes, mode, code] = access;
    const std::size_t offset = region.offset_of(address);
    if (region.pages_since != start_ || offset % bytes != 0) return false;
    const Region::Page& page = region.pages[offset / kPageBytes];
    if (std::size_t{1} << page.shift != bytes || page.cells == nullptr) return false;
    Cell& cell = page.cells[offset % kPageBytes / bytes];
    __builtin_prefetch(&cell + kCellsAhead, 1);
    if (!is_old_or_own(cell.write) || !is_old_or_own(cell.reads[0])) return false;
    if (writes(mode) && (!is_old_or_own(cell.reads[1]) || has_fences_ || !unsettled_.empty()))
      return false;
    (writes(mode) ? cell.write : cell.reads[0]) =
        Access{Clock::now(), thread_, Access::what_of(code, mode)};
    return true;
  }
  // Called before the access, which lies within `region`.
  void check(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
             const void* code);
  void fence(silpil_cpu::Scope scope);
  void pass_grid_barrier() { horizon_ = Clock::tick(); }

  // Judges the last write, now that its value is in memory. Call it before other threads run.
  void settle() {
    if (!unsettled_.empty()) judge_unsettled();
  }

 private:
  static constexpr std::size_t kPageBytes = 1024;
  // Later threads mostly take the cells that follow.
  static constexpr std::size_t kCellsAhead = 32;

  // A write that races unless it leaves the bytes as they were.
  struct Unsettled {
    Race race;
    Cell* cell;
    std::size_t bytes;
    std::array<std::byte, 16> before;
  };

  [[nodiscard]] bool is_old_or_own(const Access& earlier) const {
    return earlier.time < horizon_ || earlier.thread == thread_;
  }
  [[nodiscard]] bool is_ordered(const Access& earlier, const Region& region) const;
  [[nodiscard]] bool is_handed_over(const Access& earlier) const;
  void read(Cell& cell, const Region& region, const std::byte* address, Access access);
  void write(Cell& cell, const Region& region, const std::byte* address, std::size_t bytes,
             Access access);
  // Gives `page` cells of 2^shift bytes. False if there is no room left for them.
  bool refine(Region::Page& page, unsigned shift);
  void judge_unsettled();

  std::function<void(const Race&)> report_;
  Time start_;
  // All that came before is ordered: the launch, or the last grid barrier.
  Time horizon_;
  std::size_t cells_used_ = 0;
  Fences fences_;
  bool has_fences_ = false;
  std::vector<Unsettled> unsettled_;
  BlockOrder* block_ = nullptr;
  unsigned rank_ = 0;
  std::uint32_t thread_ = 0;
};

}  // namespace sil::emulator
