#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "target-agent/emulator/checks/monitor.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/memory/shared_memory.h"
#include "target-agent/emulator/schedule/block.h"
#include "target-agent/emulator/schedule/splitter.h"

namespace sil::emulator {

struct Device;
class LoadedProgram;

// A launch that is within CUDA's limits.
struct KernelLaunch {
  silpil_cpu::KernelCall call;
  dim3 grid;
  dim3 block;
  std::size_t dynamic_shared_bytes;
  // For static and dynamic shared memory together.
  std::size_t shared_limit;
  bool cooperative;
  // Only a kernel that was translated from PTX has these. Others declare variables as they run.
  const LoadedProgram* program = nullptr;
  const silpil_cpu::PtxKernel* translated = nullptr;
  std::vector<SharedMemory::Variable*> shared;
  // False for a build without detectors.
  bool is_checked = call.sweep_block == nullptr;
};

// Runs one launch on the calling system thread. Blocks run one after another, unless they wait for
// each other. A thread that exits hands its stack to the next, so only waiting costs a switch. It
// tells the monitor what the threads do, and itself ends only a kernel that can't go on. A long
// launch whose blocks keep to themselves is split among the cores.
//
// It uses Boost.Context's bare contexts, because a failed kernel's threads must be dropped without
// unwinding through the user's code.
class Grid final : public RunningKernel {
 public:
  Grid(const KernelLaunch& launch, Device& device);

  // Returns the fault that ended the kernel, if one did.
  std::optional<v1::Fault> run();

  // The grid whose thread is calling; null in host code.
  static Grid* running() { return running_; }

  // The same, unless its code was built without detectors.
  static Grid* checking() {
    return running_ != nullptr && running_->launch_.is_checked ? running_ : nullptr;
  }

  // The rest is for the running thread.
  silpil_cpu::BarrierVotes block_barrier(bool vote, silpil_cpu::Site site);
  void grid_barrier(silpil_cpu::Site site);
  std::uint64_t warp_collective(silpil_cpu::WarpOperation operation, Lanes mask,
                                std::uint64_t value, unsigned source, silpil_cpu::Site site);
  // Waits for all 32 lanes. One of them calls `work` with the `own` of each, before the others go
  // on. False if the warp has fewer lanes left.
  bool gather_from_warp(const void* own, silpil_cpu::Site site,
                        const std::function<void(const void* const*)>& work);
  // It is passed once `threads` have arrived.
  void named_barrier(unsigned name, unsigned threads, bool waits);
  // Of the barrier that lies at this address of shared memory.
  Phases& phases_of(std::uintptr_t barrier);
  // It has waited for a barrier that was completed at that time.
  void acquire(Time completed);
  Lanes converged_lanes(silpil_cpu::Site site);
  void use_shared(SharedMemory::Variable& variable);
  // It does what a waiting loop does, at `address` if any. After enough of that, others run.
  void poll(const void* address, bool changed);
  // It can't go on until another thread has done something.
  void let_others_run();
  // Lets the other ready lanes of its warp catch up, as they would on a GPU.
  void keep_in_step();
  // It does what only this process can, or what depends on the order of the blocks.
  void forbid_split() { splitter_.forbid(); }

  // Translated code goes from thread to thread by itself, so the checks may have to catch up.
  Monitor& monitor() {
    if (silpil_cpu::sweep.thread != announced_thread_) announce_thread();
    return monitor_;
  }
  [[nodiscard]] bool is_sweeping() const { return is_sweeping_; }
  [[nodiscard]] const KernelLaunch& launch() const { return launch_; }
  [[nodiscard]] unsigned lane() const;
  // Within the grid.
  [[nodiscard]] std::uint32_t thread_number() const;

  [[nodiscard]] const char* name() const override { return launch_.call.name; }
  [[nodiscard]] std::string describe_thread() const override;
  [[nodiscard]] std::string describe_thread(std::uint32_t number) const override;
  [[noreturn]] void fail(v1::Fault fault) override;
  void report(v1::Fault fault) override;
  void suspect(v1::Fault fault) override;
  bool waives(const v1::Fault& fault) override;

 private:
  // Until all have finished, or it is time to split.
  void run_blocks();
  // Only between blocks.
  bool is_time_to_split() { return resident_.empty() && splitter_.is_due(back_ - front_); }
  void split();
  void admit_blocks();
  // Returns whether the block has finished.
  bool take_turn(Block& block);
  void release_grid_barrier();

  [[noreturn]] static void run_threads(boost::context::detail::transfer_t from);
  // Saves the caller in `context`, and goes to `next`, or if that is null to take_turn().
  void switch_to(Thread* next, void*& context);
  void enter(Thread& thread);
  [[gnu::always_inline]] void announce_thread() {
    announced_thread_ = silpil_cpu::sweep.thread;
    monitor_.switch_thread(block_->order(), announced_thread_ - first_thread_);
  }
  [[nodiscard]] unsigned rank_of_running_thread() const;
  void run_thread();
  void sweep_block();
  bool pass_to_next_block();
  // Ends a sweep with the running thread, and brings the block up to that one.
  Thread& current_thread();
  void yield();

  static inline thread_local Grid* running_ = nullptr;

  const KernelLaunch& launch_;
  Device& device_;
  bool reversed_;
  // The blocks that have not started, by rank.
  std::uint64_t front_ = 0;
  std::uint64_t back_;
  std::vector<std::unique_ptr<Block>> resident_;
  Block* block_ = nullptr;
  Thread* thread_ = nullptr;
  // Both are numbers within the grid. The first is of the running block.
  std::uint64_t first_thread_ = 0;
  std::uint64_t announced_thread_ = 0;
  void* scheduler_ = nullptr;
  void* discarded_ = nullptr;
  std::optional<v1::Fault> fault_;
  // The block's threads are running in a plain loop, unknown to it and to `thread_`.
  bool is_sweeping_ = false;
  unsigned polls_in_sweep_ = 0;
  Monitor monitor_;
  Splitter splitter_;
};

}  // namespace sil::emulator
