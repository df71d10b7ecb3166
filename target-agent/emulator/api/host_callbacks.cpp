#include "target-agent/emulator/api/host_callbacks.h"

#include <chrono>
#include <deque>
#include <thread>

#include "target-agent/emulator/device.h"

namespace sil::emulator {
namespace {

constexpr std::chrono::milliseconds kIdleTime(100);

// The device's mutex guards it.
struct Callbacks {
  std::deque<std::shared_ptr<Work>> waiting;
  bool has_thread = false;
};

Callbacks& callbacks() {
  // Never destroyed, as its thread may outlive main().
  static Callbacks& only = *new Callbacks;
  return only;
}

void watch_callbacks(std::uint64_t calls_seen) {
  for (;;) {
    std::this_thread::sleep_for(kIdleTime);
    Device& state = device();
    const std::lock_guard lock(state.mutex);
    std::deque<std::shared_ptr<Work>>& waiting = callbacks().waiting;
    if (std::exchange(calls_seen, state.calls) == state.calls) {
      for (const std::shared_ptr<Work>& work : std::exchange(waiting, {})) {
        api_call([&](Device&) { state.streams.finish(work); });
      }
    }
    std::erase_if(waiting, [](const auto& work) { return work->done; });
    if (waiting.empty()) return void(callbacks().has_thread = false);
  }
}

}  // namespace

void finish_when_idle(std::shared_ptr<Work> callback) {
  std::deque<std::shared_ptr<Work>>& waiting = callbacks().waiting;
  while (!waiting.empty() && waiting.front()->done) waiting.pop_front();
  waiting.push_back(std::move(callback));
  if (!std::exchange(callbacks().has_thread, true))
    std::thread(watch_callbacks, device().calls).detach();
}

}  // namespace sil::emulator
