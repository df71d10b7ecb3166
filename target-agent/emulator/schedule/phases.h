#pragma once

#include <cstddef>
#include <deque>
#include <functional>

#include "target-agent/emulator/checks/ordering.h"

namespace sil::emulator {

// What a barrier in shared memory hands to those who wait at it. Arriving alone orders nothing.
struct Phases {
  void complete() {
    completed = Clock::tick();
    Clock::tick();
    copies_due = copies.size();
  }

  // A thread has seen that the last phase is complete. Returns when that was.
  Time observe() {
    for (; copies_due > 0; --copies_due, copies.pop_front()) copies.front()();
    return completed;
  }

  bool has_begun = false;
  Time completed = 0;
  // Each makes an asynchronous copy land. The first `copies_due` are of complete phases.
  std::deque<std::function<void()>> copies{};
  std::size_t copies_due = 0;
};

}  // namespace sil::emulator
