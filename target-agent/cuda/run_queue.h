#pragma once

#include <array>
#include <deque>

#include "proto/sil/run.pb.h"
#include "target-agent/cuda/device_array.h"
#include "target-agent/cuda/stopwatch.h"
#include "target-agent/cuda/transfers.h"

namespace sil::cuda {

// Small runs that follow each other on one stream with no wait between them, which would take
// longer than they do. Its handles live as long as the process.
class RunQueue {
 public:
  // For the canaries and IN arrays of one run.
  static constexpr std::size_t kEvidenceBytes = std::size_t{256} << 10;

  struct Slot {
    Slot(const ServiceKernels& kernels, const Transfers& on, MappedMemory memory);

    Transfers transfers;
    Stopwatch stopwatch;
    // Set after the user's kernel, and so only if that met no fault.
    MappedMemory survived;
    Event done = nullptr;
    bool is_timed = false;
    v1::RunResult result;
  };

  RunQueue(const ServiceKernels& kernels, const Transfers& on);

  [[nodiscard]] bool is_empty() const { return count_ == 0; }
  [[nodiscard]] bool is_full() const { return count_ == slots_.size(); }

  [[nodiscard]] bool has_oldest_survived() const;

  // For the next run, by argument. They are not the last run's, so that one launch can collect
  // those and stage these.
  std::deque<DeviceArray>& arrays() { return arrays_[(oldest_ + count_) % arrays_.size()]; }

  // A run takes the vacant slot, submits its staging, launches, asks for its results, and is
  // pushed.
  Slot& vacant();
  void submit_staging();
  void push();

  // Waits for the oldest run. Throws DriverError if that one has lost the context.
  v1::RunResult pop();

 private:
  Slot& at(std::size_t place) { return slots_[(oldest_ + place) % slots_.size()]; }
  void mark_newest_done();

  std::deque<Slot> slots_;
  std::array<std::deque<DeviceArray>, 2> arrays_;
  // The newest run's collection has not been submitted.
  bool is_collection_due_ = false;
  std::size_t oldest_ = 0;
  std::size_t count_ = 0;
};

}  // namespace sil::cuda
