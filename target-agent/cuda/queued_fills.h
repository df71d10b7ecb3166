#pragma once

#include <map>
#include <memory>

#include "target-agent/cuda/driver.h"

namespace sil::cuda {

// Poison for stream-ordered memory is queued on the user's stream, and cudaFree does not wait for
// that stream. So a free waits here for the fill, and for none of the work after it.
class QueuedFills {
 public:
  // The fill of the allocation at `start` is the latest work on `stream`. Throws DriverError.
  void add(Address start, Stream stream) {
    // A graph must hold the user's work alone.
    int capture = 0;
    if (driver().cuStreamIsCapturing(stream, &capture) != kSuccess || capture != 0) return;
    Event event = nullptr;
    check(driver().cuEventCreate(&event, 0), "make an event");
    events_[start].reset(event);
    check(driver().cuEventRecord(event, stream), "mark a fill");
  }

  void await(Address start) {
    if (const auto fill = events_.extract(start)) driver().cuEventSynchronize(fill.mapped().get());
  }

  void forget() { events_.clear(); }

 private:
  struct Destroy {
    void operator()(Event event) const noexcept { opened_driver().cuEventDestroy(event); }
  };

  std::map<Address, std::unique_ptr<OpaqueEvent, Destroy>> events_;
};

}  // namespace sil::cuda
