#pragma once

#include <cstddef>
#include <string>

#include "host/result/result.h"

namespace sil::session {

// Hears of a run while it goes on. Any thread may call it, and several at once. It must not call
// the run or the session, whose locks may be held. This base class ignores everything.
class Listener {
 public:
  virtual ~Listener() = default;

  // A sentence about the run as a whole, or about something that takes a while.
  virtual void noted(const std::string& /*text*/) {}
  // About once a second, while other clients have the target's device.
  virtual void waiting(unsigned /*clients_ahead*/) {}
  // Once, before any test is finished.
  virtual void target_reached(const TargetInfo& /*target*/) {}
  // `total` is 0 while the test is being built.
  virtual void progressed(const std::string& /*test*/, std::size_t /*done*/,
                          std::size_t /*total*/) {}
  // One at a time, in the order of the tests. What it adds to the result is kept.
  virtual void test_finished(TestResult& /*test*/) {}
  // Run::so_far() has one more test, and others remain.
  virtual void advanced() {}
  virtual void debugger_starts() {}
};

}  // namespace sil::session
