#include "target-agent/emulator/checks/race_detector.h"

#include <bit>
#include <cstring>

#include "common/os/mapping.h"
#include "target-agent/worker/backend.h"

namespace sil::emulator {
namespace {

constexpr std::size_t kWidestCell = 16;
constexpr std::size_t kMostCells = std::size_t{6} << 20;

// Cells are mapped in steps of this many, which are whole huge pages.
constexpr std::size_t kCellsPerStep = std::size_t{1} << 18;

// Every launch uses these anew. What earlier ones left is older than its horizon, and so harmless.
// To go on without them would hide races, so the run ends if they can't be had.
Cell* first_cells(std::size_t count) try {
  static const os::Mapping& mapping =
      *new os::Mapping(os::Mapping::reserve_for_huge_pages(kMostCells * sizeof(Cell)));
  static std::size_t mapped = 0;
  for (; mapped < count; mapped += kCellsPerStep)
    mapping.open(mapped * sizeof(Cell), kCellsPerStep * sizeof(Cell));
  return reinterpret_cast<Cell*>(mapping.data());
} catch (const std::bad_alloc&) {
  worker::abandon_for_memory("no memory is left for the race detector");
}

inline bool may_meet(Mode a, Mode b) {
  const auto signals = [](Mode mode) { return is_strong(mode) || mode == Mode::kFencedWrite; };
  return (is_strong(a) && signals(b)) || (is_strong(b) && signals(a));
}

}  // namespace

RaceDetector::RaceDetector(std::function<void(const Race&)> report)
    : report_(std::move(report)), start_(Clock::tick()), horizon_(start_) {
  first_cells(1);
}

inline bool RaceDetector::is_ordered(const Access& earlier, const Region& region) const {
  if (is_old_or_own(earlier)) return true;
  const std::uint32_t other = earlier.thread - block_->first_thread();
  // Another block's shared memory has the same addresses, but is not the same memory.
  if (other < block_->threads() ? earlier.time < block_->synchronized(rank_, other)
                                : region.kind == Region::Kind::kShared)
    return true;
  return earlier.time <= block_->acquired(rank_) && is_handed_over(earlier);
}

// This thread has seen a flag that was written after `earlier`. A plain write needs a fence too.
bool RaceDetector::is_handed_over(const Access& earlier) const {
  return !writes(earlier.mode()) || is_strong(earlier.mode()) ||
         (has_fences_ && earlier.time < fences_.fenced(earlier.thread, *block_));
}

inline void RaceDetector::read(Cell& cell, const Region& region, const std::byte* address,
                               Access access) {
  const Access& last = cell.write;
  if (may_meet(last.mode(), access.mode())) {
    block_->acquire(rank_, last.time);
  } else if (!is_ordered(last, region)) {
    const bool certain = !is_strong(last.mode()) && last.mode() != Mode::kAgreedWrite;
    report_({&region, address, last, access, certain});
  }
  cell.reads[is_ordered(cell.reads[0], region) ? 0 : 1] = access;
}

inline void RaceDetector::write(Cell& cell, const Region& region, const std::byte* address,
                                std::size_t bytes, Access access) {
  if (access.mode() >= Mode::kExchange && may_meet(cell.write.mode(), access.mode()))
    block_->acquire(rank_, cell.write.time);
  for (const Access* earlier : {&cell.write, cell.reads.data(), &cell.reads[1]}) {
    if (is_ordered(*earlier, region) || may_meet(earlier->mode(), access.mode())) continue;
    const Race race{&region, address, *earlier, access,
                    writes(earlier->mode()) || !is_strong(access.mode())};
    if (access.mode() >= Mode::kExchange || !race.certain) {
      report_(race);
    } else {
      unsettled_.push_back({race, &cell, bytes, {}});
      std::memcpy(unsettled_.back().before.data(), address, bytes);
    }
    break;
  }
  cell.write = access;
}

void RaceDetector::check(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
                         const void* code) {
  if (region.pages_since != start_) {
    region.pages.assign((region.bytes.size() + kPageBytes - 1) / kPageBytes, {});
    region.pages_since = start_;
  }
  if (mode == Mode::kWrite && has_fences_ && fences_.fenced(thread_, *block_) >= start_)
    mode = Mode::kFencedWrite;
  // A flag's write has a time of its own, between the accesses before it and those after.
  const bool is_flag = mode >= Mode::kVolatileWrite;
  const Access access{is_flag ? Clock::tick() : Clock::now(), thread_, Access::what_of(code, mode)};
  if (is_flag) Clock::tick();

  std::size_t offset = region.offset_of(address);
  const unsigned shift = std::countr_zero(offset | bytes | kWidestCell);
  for (const std::size_t end = offset + bytes; offset < end;) {
    Region::Page& page = region.pages[offset / kPageBytes];
    if ((page.cells == nullptr || page.shift > shift) && !refine(page, shift)) return;
    Cell& cell = page.cells[offset % kPageBytes >> page.shift];
    const std::size_t width = std::size_t{1} << page.shift;
    if (writes(mode)) {
      write(cell, region, region.bytes.data() + offset, width, access);
    } else {
      read(cell, region, region.bytes.data() + offset, access);
    }
    offset += width;
  }
}

bool RaceDetector::refine(Region::Page& page, unsigned shift) {
  const std::size_t count = kPageBytes >> shift;
  if (count > kMostCells - cells_used_) {
    page = {};
    cells_used_ = kMostCells;
    return false;
  }
  Cell* cells = first_cells(cells_used_ + count) + cells_used_;
  cells_used_ += count;
  if (page.cells != nullptr) {
    for (std::size_t i = 0; i < count; ++i) cells[i] = page.cells[i >> (page.shift - shift)];
  }
  page = {cells, shift};
  return true;
}

void RaceDetector::fence(silpil_cpu::Scope scope) {
  has_fences_ = true;
  fences_.add(*block_, rank_, scope);
}

void RaceDetector::judge_unsettled() {
  for (const Unsettled& write : unsettled_) {
    if (std::memcmp(write.before.data(), write.race.address, write.bytes) != 0) {
      report_(write.race);
    } else if (write.cell->write.mode() == Mode::kWrite) {
      write.cell->write.set_mode(Mode::kAgreedWrite);
    }
  }
  unsettled_.clear();
}

}  // namespace sil::emulator
