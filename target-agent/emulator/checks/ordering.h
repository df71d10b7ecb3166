// Which accesses of one launch happen before which. Where it simplifies, it errs towards "ordered",
// so that correct code raises no alarm.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "target-agent/emulator/include/silpil_cpu/hooks.h"
#include "target-agent/emulator/limits.h"

namespace sil::emulator {

// A set of a warp's lanes, one bit each.
using Lanes = std::uint32_t;

// One clock serves all threads and launches. It advances with each act of synchronisation.
using Time = std::uint64_t;
// The time of a write that may yet happen, and that nothing therefore comes after.
constexpr Time kUnderWay = ~Time{0};
class Clock {
 public:
  static Time now() { return now_; }
  // Later than every access so far.
  static Time tick() { return ++now_; }

 private:
  static inline Time now_ = 0;
};

// When the lanes of each warp of a block last met, directly or through others.
class LaneMeetings {
 public:
  explicit LaneMeetings(unsigned warps) : warps_(warps) {}

  void add(unsigned warp, Lanes mask, Time now);
  // Both are of one warp.
  [[nodiscard]] Time last(unsigned rank, unsigned other) const {
    const Time all = warps_[rank / kWarpSize];
    return lanes_.empty() ? all : std::max(all, lanes_[rank][other % kWarpSize]);
  }

 private:
  // When each whole warp last met.
  std::vector<Time> warps_;
  // A vector clock for each thread, over its warp. Empty until part of a warp meets.
  std::vector<std::array<Time, kWarpSize>> lanes_;
};

// What barriers, warp functions and flags have told each thread of one block.
class BlockOrder {
 public:
  explicit BlockOrder(unsigned threads);

  // `first_thread` numbers the block's first thread within the grid.
  void begin(std::uint32_t first_thread);
  void pass_barrier();
  // As __syncwarp does.
  void synchronize_lanes(unsigned warp, Lanes mask);
  // As a vote or a shuffle does. What the lanes have read is then in their registers, but CUDA does
  // not promise that what they have written can be seen.
  void converge_lanes(unsigned warp, Lanes mask);
  // The thread has read a flag that was written at `written`.
  void acquire(unsigned rank, Time written);

  // The accesses of thread `other` before this time happen before what thread `rank` does next.
  [[nodiscard]] Time synchronized(unsigned rank, unsigned other) const {
    if (rank / kWarpSize != other / kWarpSize) return barrier_;
    return std::max(barrier_, synchronizations_.last(rank, other));
  }
  // The same for its reads alone.
  [[nodiscard]] Time converged(unsigned rank, unsigned other) const {
    if (rank / kWarpSize != other / kWarpSize) return barrier_;
    return std::max(barrier_, convergences_.last(rank, other));
  }
  // When the latest flag was written that this thread knows of.
  [[nodiscard]] Time acquired(unsigned rank) const {
    return std::max(acquired_by_all_, acquired_[rank]);
  }
  [[nodiscard]] Time last_barrier() const { return barrier_; }
  [[nodiscard]] std::uint32_t first_thread() const { return first_thread_; }
  [[nodiscard]] unsigned threads() const { return threads_; }

 private:
  unsigned threads_;
  std::uint32_t first_thread_ = 0;
  Time barrier_ = 0;
  LaneMeetings synchronizations_;
  LaneMeetings convergences_;
  std::vector<Time> acquired_;
  Time acquired_by_any_ = 0;
  Time acquired_by_all_ = 0;
};

// Which writes have been followed by a fence, and so may be handed over by a flag.
class Fences {
 public:
  void add(const BlockOrder& block, unsigned rank, silpil_cpu::Scope scope);

  // The writes of `thread` before this time are fenced for `observer`'s threads.
  [[nodiscard]] Time fenced(std::uint32_t thread, const BlockOrder& observer) const;

 private:
  // Of one block.
  struct Reach {
    Time all = 0;
    std::vector<Time> by_rank;
  };
  // By a block's first thread.
  std::unordered_map<std::uint32_t, Reach> in_block_;
  std::unordered_map<std::uint32_t, Reach> in_device_;
};

}  // namespace sil::emulator
