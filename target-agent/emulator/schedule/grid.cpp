#include "target-agent/emulator/schedule/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/base/bug.h"
#include "target-agent/emulator/device.h"
#include "target-agent/emulator/faults.h"
#include "target-agent/worker/placement.h"

// The user's code sees these as constants.
extern "C" {
uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;
silpil_cpu::SmallClosure silpil_running_closure;
}

unsigned silpil_cpu::sweep_width = 0;
silpil_cpu::Sweep silpil_cpu::sweep;

namespace sil::emulator {
namespace {

namespace context = boost::context::detail;

// Polling one address in vain is nearly always a wait; anything else is one only if it goes on.
constexpr unsigned kPatience = 4096;
constexpr unsigned kRepeatedPoll = kPatience / 16;

constexpr const char* kNoStacks = "no memory is left for threads' stacks";

uint3 index_in(dim3 size, std::uint64_t rank) {
  return {static_cast<unsigned>(rank % size.x), static_cast<unsigned>(rank / size.x % size.y),
          static_cast<unsigned>(rank / size.x / size.y)};
}

void remember(context::transfer_t from) { *static_cast<void**>(from.data) = from.fctx; }

}  // namespace

Grid::Grid(const KernelLaunch& launch, Device& device)
    : launch_(launch),
      device_(device),
      reversed_(device.run.schedule() == v1::Run::REVERSED),
      back_(std::uint64_t{launch.grid.x} * launch.grid.y * launch.grid.z),
      monitor_(*this, device,
               {static_cast<const std::byte*>(launch.call.closure), launch.call.closure_bytes},
               launch.is_checked),
      splitter_(device, monitor_, reinterpret_cast<const void*>(launch.call.run_thread), back_) {
  if (!launch.is_checked || launch.cooperative) splitter_.forbid();
}

std::optional<v1::Fault> Grid::run() {
  device_.has_hosts_variables = launch_.translated == nullptr;
  gridDim = launch_.grid;
  blockDim = launch_.block;
  std::memcpy(&silpil_running_closure, launch_.call.closure,
              std::min(launch_.call.closure_bytes, sizeof silpil_running_closure));
  device_.shared.begin_launch(launch_.dynamic_shared_bytes, device_.run);
  for (SharedMemory::Variable* variable : launch_.shared) device_.shared.use(*variable);
  silpil_cpu::sweep.step = reversed_ ? -1 : 1;
  run_blocks();
  if (!fault_ && front_ < back_) split();
  if (!fault_) return device_.shared.check_canaries();
  device_.stacks.reclaim_all();
  return fault_;
}

void Grid::split() {
  const bool is_done = splitter_.run([&](unsigned part, unsigned parts) {
    // The parts are in the order in which one core would run them.
    const unsigned place = reversed_ ? parts - 1 - part : part;
    const std::uint64_t blocks = back_ - front_;
    back_ = front_ + blocks * (place + 1) / parts;
    front_ += blocks * place / parts;
    run_blocks();
    return !fault_ && !device_.shared.check_canaries();
  });
  if (!is_done) run_blocks();
}

void Grid::run_blocks() {
  while (!fault_ && (front_ < back_ || !resident_.empty()) && !is_time_to_split()) {
    admit_blocks();
    release_grid_barrier();
    for (std::unique_ptr<Block>& block : resident_) {
      if (!fault_ && !block->at_grid_barrier() && take_turn(*block)) block.reset();
    }
    std::erase(resident_, nullptr);
  }
}

// Starts blocks until twice as many as before are unfinished.
void Grid::admit_blocks() {
  const dim3 grid = launch_.grid;
  const std::size_t room =
      kMaxResidentThreads / (std::size_t{blockDim.x} * blockDim.y * blockDim.z);
  const std::size_t wanted = std::clamp<std::size_t>(2 * resident_.size(), 1, room);
  std::unique_ptr<Block> block;
  while (!fault_ && front_ < back_ && resident_.size() < wanted && !is_time_to_split()) {
    // GPUs start blocks in order, and blocks that wait for earlier ones rely on it.
    const std::uint64_t rank = reversed_ && resident_.empty() ? --back_ : front_++;
    if (!block)
      block =
          std::make_unique<Block>(launch_.block, reversed_, worker::leftover_poison(device_.run));
    block->begin(index_in(grid, rank), rank);
    if (!take_turn(*block)) resident_.push_back(std::exchange(block, nullptr));
  }
}

void Grid::release_grid_barrier() {
  const auto waits = [](const auto& block) { return block->at_grid_barrier(); };
  if (fault_ || front_ < back_ || resident_.empty() ||
      !std::all_of(resident_.begin(), resident_.end(), waits))
    return;
  if (resident_.size() < std::uint64_t{gridDim.x} * gridDim.y * gridDim.z) {
    fault_ = resident_.front()->describe_deadlock(launch_.call.name);
    fault_->mutable_message()->append(", but other blocks have exited");
  }
  monitor_.announce([](auto& check) { check.on_grid_barrier(); });
  for (const auto& block : resident_) block->release_grid_barrier();
}

bool Grid::take_turn(Block& block) {
  block_ = &block;
  blockIdx = block.index();
  first_thread_ = block.rank() * block.order().threads();
  device_.shared.restore(std::exchange(block.saved_shared, {}));
  if (Thread* first = block.next()) {
    switch_to(first, scheduler_);
    running_ = nullptr;
  }
  if (fault_ || block.finished()) return true;
  if (block.deadlocked()) fault_ = block.describe_deadlock(launch_.call.name);
  block.saved_shared = device_.shared.save();
  return false;
}

void Grid::enter(Thread& thread) {
  thread_ = &thread;
  threadIdx = thread.index;
  monitor_.use_stack(thread.stack);
  silpil_cpu::sweep.last = silpil_cpu::sweep.thread = first_thread_ + thread.rank;
  announce_thread();
}

void Grid::switch_to(Thread* next, void*& context) {
  if (next != nullptr && next->stack == nullptr) {
    try {
      next->stack = device_.stacks.take();
      next->context = context::make_fcontext(next->stack, kStackBytes, run_threads);
    } catch (const std::bad_alloc&) {
      if (os::are_mappings_limited()) worker::abandon_for_memory(kNoStacks);
      if (running_ == nullptr) throw;
      fault_ = wire::make_fault(v1::Fault::OUT_OF_MEMORY, kNoStacks);
      next = nullptr;
    }
  }
  if (next != nullptr) enter(*next);
  running_ = this;
  remember(context::jump_fcontext(next != nullptr ? next->context : scheduler_,
                                  static_cast<void*>(&context)));
}

// A block's threads run in a plain loop until one of them needs the scheduler.
inline void Grid::run_thread() {
  const silpil_cpu::KernelCall& call = launch_.call;
  if (thread_ != &block_->first()) return call.run_thread(call.closure);
  is_sweeping_ = true;
  silpil_cpu::sweep_width = blockDim.x;
  do {
    polls_in_sweep_ = 0;
    if (call.sweep_block != nullptr && !reversed_) {
      call.sweep_block(call.closure);
    } else {
      sweep_block();
    }
  } while (is_sweeping_ && pass_to_next_block());
  current_thread();
}

// A whole sweep has left the block as it began, so it can stand for the next one.
bool Grid::pass_to_next_block() {
  if (!resident_.empty() || front_ == back_ || is_time_to_split()) return false;
  monitor_.finish_writes();
  const std::uint64_t rank = reversed_ ? --back_ : front_++;
  block_->move_to(blockIdx = index_in(launch_.grid, rank), rank);
  first_thread_ = rank * block_->order().threads();
  device_.shared.restore({});
  return true;
}

void Grid::sweep_block() {
  const auto run = launch_.call.run_thread;
  const void* closure = launch_.call.closure;
  silpil_cpu::Sweep& sweep = silpil_cpu::sweep;
  const std::uint64_t end = first_thread_ + (reversed_ ? 0 : block_->order().threads() - 1);
  const Thread* const threads = thread_ - thread_->rank;
  for (sweep.thread = first_thread_ + thread_->rank;; sweep.thread += sweep.step) {
    threadIdx = threads[sweep.thread - first_thread_].index;
    announce_thread();
    if (launch_.translated != nullptr) {
      // It runs on to the end of the row by itself.
      sweep.last = sweep.thread - threadIdx.x + (reversed_ ? 0 : blockDim.x - 1);
      monitor_.leases().fit_sweep();
    }
    run(closure);
    if (!is_sweeping_ || sweep.thread == end) return;
    monitor_.finish_writes();
  }
}

Thread& Grid::current_thread() {
  if (std::exchange(is_sweeping_, false)) {
    silpil_cpu::sweep_width = 0;
    thread_ = &block_->skip_to(rank_of_running_thread());
    enter(*thread_);
    monitor_.leases().close_all();
    monitor_.finish_writes();
  }
  return *thread_;
}

unsigned Grid::rank_of_running_thread() const {
  // The loops of each front end keep only one of the two up to date.
  if (launch_.translated != nullptr) return silpil_cpu::sweep.thread - first_thread_;
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

unsigned Grid::lane() const { return rank_of_running_thread() % kWarpSize; }

std::uint32_t Grid::thread_number() const {
  return block_->order().first_thread() + rank_of_running_thread();
}

void Grid::run_threads(context::transfer_t from) {
  remember(from);
  Grid& grid = *running_;
  std::byte* stack = grid.thread_->stack;
  for (;;) {
    grid.run_thread();
    grid.monitor_.finish_writes();
    grid.block_->exit(*grid.thread_);
    Thread* next = grid.block_->next();
    if (next == nullptr || next->stack != nullptr) {
      grid.device_.stacks.give_back(stack);
      grid.switch_to(next, grid.discarded_);
      fail_assertion("a thread that has exited is never resumed");
    }
    next->stack = stack;
    grid.enter(*next);
  }
}

void Grid::yield() {
  monitor_.finish_writes();
  if (Thread* next = block_->next(); next != thread_) switch_to(next, thread_->context);
}

void Grid::fail(v1::Fault fault) {
  current_thread();
  fault_ = std::move(fault);
  switch_to(nullptr, discarded_);
  fail_assertion("a thread that has failed is never resumed");
}

void Grid::report(v1::Fault fault) {
  splitter_.forbid();
  device_.report(std::move(fault));
}

void Grid::suspect(v1::Fault fault) {
  splitter_.leave_if_part();
  device_.suspect(std::move(fault));
}

bool Grid::waives(const v1::Fault& fault) {
  if (!device_.waives(fault)) return false;
  splitter_.forbid();
  return true;
}

silpil_cpu::BarrierVotes Grid::block_barrier(bool vote, silpil_cpu::Site site) {
  current_thread().site = site;
  const Thread& first = block_->first_at_barrier() ? *block_->first_at_barrier() : *thread_;
  monitor_.announce([&](auto& check) {
    check.on_block_barrier({thread_->index, site}, {first.index, first.site});
  });
  block_->arrive_at_barrier(*thread_, vote);
  yield();
  return block_->votes();
}

void Grid::grid_barrier(silpil_cpu::Site site) {
  if (!launch_.cooperative) {
    v1::Fault fault =
        cuda_fault(cudaErrorLaunchFailure,
                   fmt::format("{} synchronised the grid at {}, but the launch was not cooperative",
                               launch_.call.name, text_of(site)));
    add_line(fault, site);
    fail(std::move(fault));
  }
  current_thread().site = site;
  block_->arrive_at_grid_barrier(*thread_);
  yield();
}

std::uint64_t Grid::warp_collective(silpil_cpu::WarpOperation operation, Lanes mask,
                                    std::uint64_t value, unsigned source, silpil_cpu::Site site) {
  Thread& thread = current_thread();
  const WarpCall call{operation, thread.lane(), mask, source % kWarpSize, site};
  monitor_.announce([&](auto& check) { check.on_warp_call(call); });
  thread.site = site;
  thread.operation = operation;
  thread.mask = mask;
  thread.source = source;
  thread.value = value;
  block_->arrive_at_collective(thread);
  yield();
  if (operation == silpil_cpu::WarpOperation::kShuffle && !thread.read_a_lane)
    monitor_.announce([&](auto& check) { check.on_absent_source(call); });
  return thread.value;
}

bool Grid::gather_from_warp(const void* own, silpil_cpu::Site site,
                            const std::function<void(const void* const*)>& work) {
  const std::uint64_t gathered = warp_collective(silpil_cpu::WarpOperation::kGather, ~Lanes{0},
                                                 reinterpret_cast<std::uintptr_t>(own), 0, site);
  Thread* lanes = thread_ - thread_->lane();
  if (thread_->mask != ~Lanes{0}) return false;
  // The first lane to go on finds the others still waiting, and clears what they have brought.
  if (gathered == 0) return true;
  std::array<const void*, kWarpSize> all{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    all[lane] = reinterpret_cast<const void*>(std::exchange(lanes[lane].value, 0));
  work(all.data());
  return true;
}

void Grid::named_barrier(unsigned name, unsigned threads, bool waits) {
  const unsigned rank = current_thread().rank;
  Block::NamedBarrier& barrier = block_->named_barriers[name];
  const Time earlier = barrier.passed;
  // A warp counts in full, even if it is the last and has fewer threads.
  const unsigned absent = rank + 1 == block_->order().threads() ? kWarpSize - 1 - lane() : 0;
  barrier.arrived += 1 + absent;
  if (barrier.arrived >= threads) barrier = {0, Clock::tick()};
  Clock::tick();
  if (!waits) return;
  while (barrier.passed == earlier) let_others_run();
  acquire(barrier.passed);
}

Phases& Grid::phases_of(std::uintptr_t barrier) {
  current_thread();
  return block_->memory_barriers[barrier];
}

void Grid::acquire(Time completed) {
  block_->order().acquire(current_thread().rank, completed);
  Clock::tick();
}

Lanes Grid::converged_lanes(silpil_cpu::Site site) {
  current_thread().site = site;
  block_->arrive_to_converge(*thread_);
  yield();
  return thread_->value;
}

void Grid::use_shared(SharedMemory::Variable& variable) {
  device_.shared.use(variable);
  const std::size_t fixed = device_.shared.static_bytes();
  if (fixed <= kDefaultSharedBytes && fixed + launch_.dynamic_shared_bytes <= launch_.shared_limit)
    return;
  fail(cuda_fault(cudaErrorInvalidValue,
                  fmt::format("{} needs too much shared memory, {} static and {} dynamic bytes",
                              launch_.call.name, fixed, launch_.dynamic_shared_bytes)));
}

void Grid::poll(const void* address, bool changed) {
  if (is_sweeping_ && checking() == nullptr && ++polls_in_sweep_ < kPatience) return;
  if (splitter_.matters() && device_.shared.region_at(address) == nullptr) splitter_.forbid();
  Thread& thread = current_thread();
  thread.restlessness += !changed && address == thread.last_polled ? kRepeatedPoll : 1;
  if (!changed) thread.last_polled = address;
  if (thread.restlessness >= kPatience) let_others_run();
}

void Grid::let_others_run() {
  Thread& thread = current_thread();
  thread.restlessness = 0;
  block_->spin(thread);
  yield();
}

void Grid::keep_in_step() {
  current_thread();
  yield();
}

std::string Grid::describe_thread() const {
  return fmt::format("thread {} of block {} of {}",
                     text_of(index_in(launch_.block, rank_of_running_thread())),
                     text_of(block_->index()), launch_.call.name);
}

std::string Grid::describe_thread(std::uint32_t number) const {
  const unsigned threads = block_->order().threads();
  return fmt::format("thread {} of block {}", text_of(index_in(launch_.block, number % threads)),
                     text_of(index_in(launch_.grid, number / threads)));
}

}  // namespace sil::emulator
