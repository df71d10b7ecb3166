#pragma once

#include <atomic>
#include <future>

#include "common/os/gate.h"
#include "target-agent/service/run_stream.h"

namespace sil::service {

// Stands in, at a worker's gate, for a client that shares no memory with it. It works in a thread
// of its own, which alone may use the stream until finish(). All that it is given must outlive it.
class StepRelay {
 public:
  // `request` has one run, and its offsets count from `memory`.
  StepRelay(const v1::Case& request, std::span<std::byte> memory, os::Gate& gate,
            const RunStream::Read& read, const RunStream::Write& write);
  StepRelay(const StepRelay&) = delete;
  StepRelay& operator=(const StepRelay&) = delete;
  ~StepRelay() { has_ended_ = true; }

  // Once the run has ended. Throws std::invalid_argument if the client broke the protocol.
  void finish();

 private:
  // Each returns false if no step follows.
  bool take_inputs(std::uint32_t step);
  bool give_outputs(std::uint32_t step);

  const v1::Case& request_;
  std::span<std::byte> memory_;
  os::Gate& gate_;
  const RunStream::Read& read_;
  const RunStream::Write& write_;
  std::atomic<bool> has_ended_ = false;
  std::future<void> thread_;
};

}  // namespace sil::service
