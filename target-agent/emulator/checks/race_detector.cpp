#include "target-agent/emulator/checks/race_detector.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace sil::emulator {
namespace {

constexpr std::size_t kWidestCell = 16;
// It holds all of a block's shared memory.
constexpr std::size_t kSmallArrayBytes = std::size_t{256} << 10;

inline bool may_meet(Mode a, Mode b) {
  const auto signals = [](Mode mode) { return is_strong(mode) || mode == Mode::kFencedWrite; };
  return (is_strong(a) && signals(b)) || (is_strong(b) && signals(a));
}

}  // namespace

RaceDetector::RaceDetector(std::function<void(const Race&)> report,
                           std::function<void(const Region&)> give_up, std::size_t pool_bytes)
    : report_(std::move(report)),
      give_up_(std::move(give_up)),
      pool_(pool_bytes),
      start_(Clock::tick()),
      horizon_(start_) {}

inline bool RaceDetector::is_ordered(const Access& earlier, const Region& region) const {
  if (is_plainly_ordered(earlier, region)) return true;
  const std::uint32_t other = earlier.thread - block_->first_thread();
  if (other < block_->threads()) {
    const bool is_plain_write = writes(earlier.mode()) && !is_strong(earlier.mode());
    if (earlier.time <
        (is_plain_write ? block_->synchronized(rank_, other) : block_->converged(rank_, other)))
      return true;
    // A fence before the lanes converged has made the write visible.
    if (has_fences_ && earlier.time < std::min(block_->converged(rank_, other),
                                               fences_.fenced(earlier.thread, *block_)))
      return true;
  }
  return earlier.time <= block_->acquired(rank_) && is_handed_over(earlier);
}

// This thread has seen a flag that was written after `earlier`. A plain write needs a fence too.
bool RaceDetector::is_handed_over(const Access& earlier) const {
  return !writes(earlier.mode()) || is_strong(earlier.mode()) ||
         (has_fences_ && earlier.time < fences_.fenced(earlier.thread, *block_));
}

inline Access* RaceDetector::keep(const Cell& cell, Slot slot, Access access) {
  Access*& accesses = cell.page.accesses[slot];
  if (accesses == nullptr)
    accesses = room_for(cell.region, cell.page, kPageBytes >> cell.page.shift);
  return accesses == nullptr ? nullptr : &(accesses[cell.index] = access);
}

inline void RaceDetector::read(const Cell& cell, Access access) {
  const Access last = cell.kept(kWrite);
  if (may_meet(last.mode(), access.mode())) {
    block_->acquire(rank_, last.time);
  } else if (!is_ordered(last, cell.region)) {
    const bool certain = !is_strong(last.mode()) && last.mode() != Mode::kAgreedWrite;
    report_({&cell.region, cell.address, last, access, certain});
  }
  keep(cell, is_ordered(cell.kept(kRead), cell.region) ? kRead : kOtherRead, access);
}

inline void RaceDetector::write(const Cell& cell, Access access) {
  const Access last = cell.kept(kWrite);
  if (access.mode() >= Mode::kExchange && may_meet(last.mode(), access.mode()))
    block_->acquire(rank_, last.time);
  Access* const kept = keep(cell, kWrite, access);
  if (kept == nullptr) return;
  for (const Slot slot : {kWrite, kRead, kOtherRead}) {
    const Access earlier = slot == kWrite ? last : cell.kept(slot);
    if (is_ordered(earlier, cell.region) || may_meet(earlier.mode(), access.mode())) continue;
    const Race race{&cell.region, cell.address, earlier, access,
                    writes(earlier.mode()) || !is_strong(access.mode())};
    if (access.mode() >= Mode::kExchange || !race.certain) {
      report_(race);
    } else {
      const std::size_t bytes = std::size_t{1} << cell.page.shift;
      unsettled_.push_back({race, kept, bytes, {}});
      std::memcpy(unsettled_.back().before.data(), cell.address, bytes);
    }
    return;
  }
}

inline Region::Page& RaceDetector::page_at(Region& region, std::size_t offset) const {
  if (region.history.since != start_) {
    region.history.pages.assign((region.bytes.size() + kPageBytes - 1) / kPageBytes, {});
    region.history.since = start_;
  }
  return region.history.pages[offset / kPageBytes];
}

void RaceDetector::check(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
                         const void* code) {
  if (!unsettled_.empty() && unsettled_.back().race.later.thread != thread_) judge_unsettled();
  if (mode == Mode::kWrite && has_fences_ && fences_.fenced(thread_, *block_) >= start_)
    mode = Mode::kFencedWrite;
  // A flag's write has a time of its own, between the accesses before it and those after.
  const bool is_flag = mode >= Mode::kVolatileWrite;
  const Access access{is_flag ? Clock::tick() : Clock::now(), thread_, Access::what_of(code, mode)};
  if (is_flag) Clock::tick();

  std::size_t offset = region.offset_of(address);
  const unsigned shift = std::countr_zero(offset | bytes | kWidestCell);
  for (const std::size_t end = offset + bytes; offset < end;) {
    Region::Page& page = page_at(region, offset);
    if (page.strides != nullptr) spell_out(region, page);
    if (page.shift > shift) refine(region, page, shift);
    if (page.is_given_up) {
      // It may be a flag, and to miss what that orders would raise a false alarm elsewhere.
      if (is_strong(mode)) block_->acquire(rank_, Clock::now());
      offset += kPageBytes - offset % kPageBytes;
      continue;
    }
    const Cell cell{region, page, offset % kPageBytes >> page.shift, region.bytes.data() + offset};
    writes(mode) ? write(cell, access) : read(cell, access);
    offset += std::size_t{1} << page.shift;
  }
}

bool RaceDetector::is_alone(Region& region, const Stride& stride) {
  const std::size_t offset = region.offset_of(stride.first.address);
  const Region::Page& page = page_at(region, offset);
  if (page.strides == nullptr) return std::size_t{1} << page.shift > kWidestCell;
  return std::size_t{1} << page.shift == stride.first.bytes &&
         page.strides[kWrite].thread + offset % kPageBytes / stride.first.bytes ==
             stride.first_thread &&
         (!stride.is_read_only || page.strides[kWrite].time < start_);
}

void RaceDetector::keep(Region& region, const Stride& stride) {
  const std::size_t offset = region.offset_of(stride.first.address);
  Region::Page& page = page_at(region, offset);
  if (page.is_given_up) return;
  page.shift = std::countr_zero(stride.first.bytes);
  const Slot slot = writes(stride.first.mode) ? kWrite : kRead;
  Access access{stride.time, stride.first_thread,
                Access::what_of(stride.first.code, stride.first.mode)};
  if (stride.count * stride.first.bytes == kPageBytes && page.accesses == Region::Page().accesses) {
    if (page.strides == nullptr) {
      page.strides = room_for(region, page, 2);
      if (page.strides == nullptr) return;
      std::fill_n(page.strides, 2, Access{0, stride.first_thread, 0});
    }
    page.strides[slot] = access;
    return;
  }
  if (page.strides != nullptr) spell_out(region, page);
  for (std::size_t i = 0; i < stride.count && !page.is_given_up; ++i, ++access.thread)
    keep({region, page, (offset % kPageBytes >> page.shift) + i, nullptr}, slot, access);
}

void RaceDetector::spell_out(const Region& region, Region::Page& page) {
  const Access* const strides = std::exchange(page.strides, nullptr);
  for (const Slot slot : {kWrite, kRead}) {
    Access access = strides[slot];
    if (access.time < start_) continue;
    for (std::size_t i = 0; i < kPageBytes >> page.shift && !page.is_given_up; ++i, ++access.thread)
      keep({region, page, i, nullptr}, slot, access);
  }
}

void RaceDetector::begin_share(unsigned parts) {
  share_start_ = Clock::tick();
  pool_.keep_one_of(parts);
}

void RaceDetector::add_footprint(const Region& region, Footprint& footprint) const {
  if (region.history.since != start_) return;
  for (std::size_t number = 0; const Region::Page& page : region.history.pages) {
    // Reads of an input are not kept, so any write to one may have met some.
    if (page.is_given_up ||
        (region.kind == Region::Kind::kInput && page.accesses[kWrite] != nullptr))
      footprint.spoil();
    std::array<Footprint::PageBits, 2> touched{};
    for (const Slot slot : {kWrite, kRead, kOtherRead}) {
      Footprint::PageBits& bits = touched[slot == kWrite ? 0 : 1];
      if (page.strides != nullptr && slot != kOtherRead && page.strides[slot].time >= share_start_)
        bits.fill(~std::uint64_t{0});
      if (page.accesses[slot] == nullptr) continue;
      const std::uint64_t cell = (std::uint64_t{1} << (1U << page.shift)) - 1;
      for (std::size_t offset = 0; offset < kPageBytes; offset += std::size_t{1} << page.shift) {
        if (page.accesses[slot][offset >> page.shift].time >= share_start_)
          bits[offset / 64] |= cell << offset % 64;
      }
    }
    footprint.add(number++, touched[0], touched[1]);
  }
}

template <class Visit>
void RaceDetector::each_write(const Region& region, const void* address, std::size_t bytes,
                              const Visit& visit) const {
  if (region.history.since != start_) return;
  std::size_t offset = region.offset_of(address);
  for (const std::size_t end = std::min(offset + bytes, region.bytes.size()); offset < end;) {
    const Region::Page& page = region.history.pages[offset / kPageBytes];
    Access* written = page.accesses[kWrite];
    const std::size_t cell = offset % kPageBytes >> page.shift;
    if (written != nullptr && written[cell].time >= start_) visit(written[cell]);
    offset += std::size_t{1} << page.shift;
  }
}

std::optional<Access> RaceDetector::last_write(const Region& region, const void* address,
                                               std::size_t bytes) const {
  std::optional<Access> first;
  each_write(region, address, bytes, [&](const Access& write) { first = first.value_or(write); });
  return first;
}

void RaceDetector::date_write(const Region& region, const void* address, std::size_t bytes,
                              Time time) {
  each_write(region, address, bytes, [&](Access& write) {
    if (time == kUnderWay || write.time == kUnderWay) write.time = time;
  });
}

void RaceDetector::refine(const Region& region, Region::Page& page, unsigned shift) {
  for (Access*& accesses : page.accesses) {
    if (accesses == nullptr) continue;
    Access* const finer = room_for(region, page, kPageBytes >> shift);
    if (finer == nullptr) return;
    for (std::size_t i = 0; i < kPageBytes >> shift; ++i)
      finer[i] = accesses[i >> (page.shift - shift)];
    accesses = finer;
  }
  page.shift = shift;
}

Access* RaceDetector::room_for(const Region& region, Region::Page& page, std::size_t accesses) {
  Access* const room = pool_.take(accesses, region.bytes.size() <= kSmallArrayBytes);
  if (room == nullptr) {
    page = {.shift = 0, .is_given_up = true};
    give_up_(region);
  }
  return room;
}

void RaceDetector::fence(silpil_cpu::Scope scope) {
  has_fences_ = true;
  fences_.add(*block_, rank_, scope);
}

void RaceDetector::judge_unsettled() {
  for (const Unsettled& write : unsettled_) {
    if (std::memcmp(write.before.data(), write.race.address, write.bytes) != 0) {
      report_(write.race);
    } else if (write.kept->mode() == Mode::kWrite) {
      write.kept->set_mode(Mode::kAgreedWrite);
    }
  }
  unsettled_.clear();
}

}  // namespace sil::emulator
