#include "target-agent/emulator/schedule/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <span>

#include "target-agent/emulator/faults.h"
#include "target-agent/emulator/schedule/collective.h"
#include "target-agent/worker/backend.h"

namespace sil::emulator {
namespace {

constexpr unsigned kSpinsPerTurn = 4;

}  // namespace

Block::Block(dim3 size, bool reversed, std::uint8_t poison)
    : threads_(std::size_t{size.x} * size.y * size.z),
      warps_((threads_.size() + kWarpSize - 1) / kWarpSize),
      order_(threads_.size()),
      reversed_(reversed),
      poison_(poison * 0x0101010101010101U) {
  for (unsigned rank = 0; rank < threads_.size(); ++rank) {
    threads_[rank].rank = rank;
    threads_[rank].index = {rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
  }
}

void Block::begin(uint3 index, std::uint64_t rank) {
  move_to(index, rank);
  live_ = threads_.size();
  spins_ = 0;
  named_barriers = {};
  memory_barriers.clear();
  for (Warp& warp : warps_) warp = {.live = ~Lanes{0}, .ready = ~Lanes{0}};
  warps_.back().ready = warps_.back().live >>= warps_.size() * kWarpSize - live_;
  rewind();
}

void Block::rewind() {
  warp_ = reversed_ ? warps_.size() - 1 : 0;
  lane_ = reversed_ ? 0 : kWarpSize - 1;
}

Thread* Block::next() {
  if (finished()) return nullptr;
  for (std::size_t idle = 0;;) {
    if (const Lanes ready = warps_[warp_].ready) {
      const Lanes later = ready & (reversed_ ? (Lanes{1} << lane_) - 1 : ~Lanes{1} << lane_);
      const Lanes choice = later != 0 ? later : ready;
      lane_ = reversed_ ? kWarpSize - 1 - std::countl_zero(choice) : std::countr_zero(choice);
      return &threads_[warp_ * kWarpSize + lane_];
    }
    if (warps_[warp_].converging != 0) {
      complete_convergence(warp_);
    } else if (++idle < warps_.size()) {
      warp_ = (warp_ + (reversed_ ? warps_.size() - 1 : 1)) % warps_.size();
      lane_ = reversed_ ? 0 : kWarpSize - 1;
    } else {
      const auto spins = [](const Warp& warp) { return warp.spinning != 0; };
      if (std::none_of(warps_.begin(), warps_.end(), spins)) return nullptr;
      release(&Warp::spinning);
      if (++spins_ % kSpinsPerTurn == 0) return nullptr;
      idle = 0;
    }
  }
}

Thread& Block::skip_to(unsigned rank) {
  warp_ = rank / kWarpSize;
  lane_ = rank % kWarpSize;
  const std::span<Warp> gone =
      reversed_ ? std::span(warps_).subspan(warp_ + 1) : std::span(warps_).first(warp_);
  for (Warp& warp : gone) warp.ready = warp.live = 0;
  warps_[warp_].ready = warps_[warp_].live &=
      reversed_ ? ~(~Lanes{1} << lane_) : ~Lanes{0} << lane_;
  live_ = reversed_ ? rank + 1 : live_ - rank;
  std::swap(first().stack, threads_[rank].stack);
  return threads_[rank];
}

Block::Warp& Block::suspend(Thread& thread, Lanes Warp::*reason) {
  Warp& warp = warps_[thread.rank / kWarpSize];
  warp.ready &= ~thread.bit();
  warp.*reason |= thread.bit();
  return warp;
}

void Block::release(Lanes Warp::*reason) {
  for (Warp& warp : warps_) warp.ready |= std::exchange(warp.*reason, 0);
  rewind();
}

void Block::exit(Thread& thread) {
  Warp& warp = warps_[thread.rank / kWarpSize];
  warp.ready &= ~thread.bit();
  warp.live &= ~thread.bit();
  --live_;
  thread.stack = nullptr;
  thread.restlessness = 0;
  // Those who waited for this thread need wait no longer.
  if (arrivals_.arrived != 0 && arrivals_.arrived == live_) complete_barrier();
  for (Lanes rest = warp.in_collective; rest != 0; rest &= (rest - 1) & warp.in_collective) {
    complete_collective(threads_[thread.rank - thread.lane() + std::countr_zero(rest)]);
  }
}

void Block::spin(Thread& thread) { suspend(thread, &Warp::spinning); }

void Block::arrive_at_barrier(Thread& thread, bool vote) {
  suspend(thread, &Warp::at_barrier);
  if (first_at_barrier_ == nullptr) first_at_barrier_ = &thread;
  arrivals_.in_favour += vote ? 1 : 0;
  if (++arrivals_.arrived == live_) complete_barrier();
}

void Block::complete_barrier() {
  order_.pass_barrier();
  first_at_barrier_ = nullptr;
  votes_ = std::exchange(arrivals_, {});
  release(&Warp::at_barrier);
}

void Block::arrive_at_grid_barrier(Thread& thread) {
  suspend(thread, &Warp::at_grid_barrier);
  ++at_grid_barrier_;
}

void Block::release_grid_barrier() {
  at_grid_barrier_ = 0;
  release(&Warp::at_grid_barrier);
}

void Block::arrive_at_collective(Thread& thread) {
  suspend(thread, &Warp::in_collective);
  complete_collective(thread);
}

void Block::complete_collective(const Thread& member) {
  Warp& warp = warps_[member.rank / kWarpSize];
  const Lanes group = member.mask & warp.live;
  if ((group & ~warp.in_collective) != 0) return;
  Thread* lanes = &threads_[member.rank - member.lane()];
  for (Lanes rest = group; rest != 0; rest &= rest - 1) {
    const Thread& other = lanes[std::countr_zero(rest)];
    if (other.operation != member.operation || (other.mask & warp.live) != group) return;
  }
  if (member.operation == silpil_cpu::WarpOperation::kSync) {
    order_.synchronize_lanes(member.rank / kWarpSize, member.mask);
  } else {
    order_.converge_lanes(member.rank / kWarpSize, member.mask);
  }
  combine_lanes(lanes, group, poison_);
  warp.in_collective &= ~group;
  warp.ready |= group;
}

void Block::arrive_to_converge(Thread& thread) { suspend(thread, &Warp::converging); }

// The earliest line goes first, since its lanes may yet join those that wait at a later one.
void Block::complete_convergence(unsigned warp) {
  Thread* lanes = &threads_[std::size_t{warp} * kWarpSize];
  Lanes group = 0;
  silpil_cpu::Site first{nullptr, ~0U};
  for (Lanes rest = warps_[warp].converging; rest != 0; rest &= rest - 1) {
    const Thread& thread = lanes[std::countr_zero(rest)];
    if (thread.site.line < first.line) {
      first = thread.site;
      group = 0;
    }
    if (thread.site.line == first.line && std::string_view(thread.site.file) == first.file)
      group |= thread.bit();
  }
  for (Lanes rest = group; rest != 0; rest &= rest - 1) lanes[std::countr_zero(rest)].value = group;
  warps_[warp].converging &= ~group;
  warps_[warp].ready |= group;
}

bool Block::deadlocked() const {
  const auto can_run = [](const Warp& warp) { return warp.ready != 0; };
  return !finished() && !at_grid_barrier() && std::none_of(warps_.begin(), warps_.end(), can_run);
}

v1::Fault Block::describe_deadlock(const char* kernel) const {
  constexpr std::size_t kMostPlaces = 4;
  struct Waiters {
    const Thread* first;
    unsigned count;
  };
  std::map<std::string, Waiters> places;
  for (const Thread& thread : threads_) {
    const Warp& warp = warps_[thread.rank / kWarpSize];
    if ((warp.live & thread.bit()) == 0) continue;
    std::string place = (warp.at_barrier & thread.bit()) != 0 ? "the block" : "the grid";
    if ((warp.in_collective & thread.bit()) != 0)
      place = fmt::format("lanes {:#010x}", thread.mask);
    place += " at " + text_of(thread.site);
    if (places.size() < kMostPlaces) places.try_emplace(place, Waiters{&thread, 0});
    if (places.contains(place)) ++places[place].count;
  }
  v1::Fault fault = wire::make_fault(
      v1::Fault::SYNC, fmt::format("block {} of {} is deadlocked", text_of(index_), kernel));
  for (const auto& [place, waiters] : places) {
    fault.mutable_message()->append(fmt::format("; thread {} and {} more wait for {}",
                                                text_of(waiters.first->index), waiters.count - 1,
                                                place));
    add_line(fault, waiters.first->site);
  }
  return fault;
}

}  // namespace sil::emulator
