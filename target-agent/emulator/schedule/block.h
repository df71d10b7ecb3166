#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/checks/ordering.h"
#include "target-agent/emulator/include/silpil_cpu/hooks.h"
#include "target-agent/emulator/include/vector_types.h"
#include "target-agent/emulator/limits.h"
#include "target-agent/emulator/memory/shared_memory.h"
#include "target-agent/emulator/schedule/phases.h"

namespace sil::emulator {

struct Thread {
  // Null until it starts.
  std::byte* stack = nullptr;
  // Where it goes on, while it is suspended.
  void* context = nullptr;
  uint3 index{};
  unsigned rank = 0;
  // Grows with each sign that it is waiting in a loop.
  unsigned restlessness = 0;
  const void* last_polled = nullptr;

  // What it is waiting in. A warp collective leaves its result in `value`.
  silpil_cpu::Site site{};
  silpil_cpu::WarpOperation operation{};
  Lanes mask = 0;
  unsigned source = 0;
  std::uint64_t value = 0;
  // Whether the source of its last shuffle took part.
  bool read_a_lane = true;

  [[nodiscard]] unsigned lane() const { return rank % kWarpSize; }
  [[nodiscard]] Lanes bit() const { return Lanes{1} << lane(); }
};

// Who waits for what in one block, and who runs next. It runs no code itself. A warp keeps the
// turn until none of its lanes can go on, and the order is the same every time.
class Block {
 public:
  // A shuffle from a lane that takes no part gives bytes of `poison`.
  Block(dim3 size, bool reversed, std::uint8_t poison);

  // Makes every thread ready to start. None may be live. `rank` is the block's within the grid.
  void begin(uint3 index, std::uint64_t rank);
  // The same, where it has heard from no thread since.
  void move_to(uint3 index, std::uint64_t rank) {
    order_.begin(rank * threads_.size());
    index_ = index;
    rank_ = rank;
  }

  // Null if all have exited or are stuck, or if some have been spinning for long enough that
  // other blocks should run; asking again then gives them another turn.
  Thread* next();

  // The thread that starts before all others.
  Thread& first() { return reversed_ ? threads_.back() : threads_.front(); }
  // Only that one has started. Those that come before `rank` exit, and that one gets its stack.
  Thread& skip_to(unsigned rank);

  // The running thread reports what it does.
  void exit(Thread& thread);
  void spin(Thread& thread);
  void arrive_at_barrier(Thread& thread, bool vote);
  void arrive_at_grid_barrier(Thread& thread);
  void arrive_at_collective(Thread& thread);
  void arrive_to_converge(Thread& thread);

  void release_grid_barrier();

  [[nodiscard]] bool finished() const { return live_ == 0; }
  [[nodiscard]] bool at_grid_barrier() const { return live_ != 0 && at_grid_barrier_ == live_; }
  // Some threads are live, and nothing outside the block could let any of them go on.
  [[nodiscard]] bool deadlocked() const;
  [[nodiscard]] v1::Fault describe_deadlock(const char* kernel) const;

  // The first of the threads that wait at the barrier, or null.
  [[nodiscard]] const Thread* first_at_barrier() const { return first_at_barrier_; }

  BlockOrder& order() { return order_; }
  [[nodiscard]] uint3 index() const { return index_; }
  [[nodiscard]] std::uint64_t rank() const { return rank_; }
  // Of the barrier that was completed last.
  [[nodiscard]] silpil_cpu::BarrierVotes votes() const { return votes_; }

  // One for a part of the block.
  struct NamedBarrier {
    unsigned arrived = 0;
    Time passed = 0;
  };
  std::array<NamedBarrier, kNamedBarriers> named_barriers;
  // By their addresses.
  std::map<std::uintptr_t, Phases> memory_barriers;

  // Its shared memory, while another block runs.
  SharedMemory::Saved saved_shared;

 private:
  // A live lane is in exactly one of the other sets.
  struct Warp {
    Lanes live, ready, spinning, at_barrier, at_grid_barrier, in_collective, converging;
  };

  Warp& suspend(Thread& thread, Lanes Warp::*reason);
  void release(Lanes Warp::*reason);
  void complete_barrier();
  void complete_collective(const Thread& member);
  void complete_convergence(unsigned warp);
  void rewind();

  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  BlockOrder order_;
  const Thread* first_at_barrier_ = nullptr;
  bool reversed_;
  std::uint64_t poison_;
  uint3 index_{};
  std::uint64_t rank_ = 0;
  unsigned live_ = 0;
  unsigned at_grid_barrier_ = 0;
  silpil_cpu::BarrierVotes arrivals_{};
  silpil_cpu::BarrierVotes votes_{};
  unsigned warp_ = 0;
  unsigned lane_ = 0;
  unsigned spins_ = 0;
};

}  // namespace sil::emulator
