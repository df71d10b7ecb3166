#include "target-agent/cuda/run_queue.h"

namespace sil::cuda {
namespace {

// Even, so that the arrays alternate.
constexpr std::size_t kSlots = 8;
// The mark has a cache line of its own.
constexpr std::size_t kMarkBytes = 128;
constexpr std::size_t kSlotBytes = kMarkBytes + RunQueue::kEvidenceBytes;
constexpr std::byte kSet{1};
constexpr unsigned kWithoutTiming = 2;

}  // namespace

RunQueue::Slot::Slot(const ServiceKernels& kernels, const Transfers& on, MappedMemory memory)
    : transfers(on, memory.part(kMarkBytes, kEvidenceBytes)),
      stopwatch(kernels, on.stream()),
      survived(memory.part(0, 1)) {
  check(driver().cuEventCreate(&done, kWithoutTiming), "make an event");
}

RunQueue::RunQueue(const ServiceKernels& kernels, const Transfers& on) {
  const MappedMemory memory = MappedMemory::allocate(kSlots * kSlotBytes);
  for (std::size_t i = 0; i < kSlots; ++i)
    slots_.emplace_back(kernels, on, memory.part(i * kSlotBytes, kSlotBytes));
}

bool RunQueue::has_oldest_survived() const {
  return !is_empty() && slots_[oldest_].survived.bytes[0] == kSet;
}

RunQueue::Slot& RunQueue::vacant() {
  Slot& slot = at(count_);
  slot.transfers.discard();
  slot.survived.bytes[0] = {};
  slot.result.Clear();
  return slot;
}

void RunQueue::mark_newest_done() {
  const Slot& newest = at(count_ - 1);
  check(driver().cuEventRecord(newest.done, newest.transfers.stream()), "mark a run");
  is_collection_due_ = false;
}

void RunQueue::submit_staging() {
  if (!is_collection_due_) return at(count_).transfers.submit();
  at(count_).transfers.submit_with(at(count_ - 1).transfers);
  mark_newest_done();
}

void RunQueue::push() {
  Slot& slot = at(count_++);
  slot.transfers.fill(slot.survived.on_device, 1, kSet);
  is_collection_due_ = true;
}

v1::RunResult RunQueue::pop() {
  Slot& slot = at(0);
  try {
    if (count_ == 1 && is_collection_due_) {
      slot.transfers.submit();
      mark_newest_done();
    }
    check(driver().cuEventSynchronize(slot.done), "wait for the GPU");
    if (slot.is_timed) slot.result.set_seconds(slot.stopwatch.seconds());
  } catch (const DriverError&) {
    // Every call fails from a fault on, also one about an earlier run.
    if (slot.survived.bytes[0] != kSet) throw;
  }
  oldest_ = (oldest_ + 1) % kSlots;
  --count_;
  slot.transfers.report_differences();
  slot.result.set_completed(true);
  return std::move(slot.result);
}

}  // namespace sil::cuda
