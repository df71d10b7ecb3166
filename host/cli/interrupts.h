#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "common/os/descriptor.h"

namespace sil::cli {

// Holds back Ctrl-C, SIGTERM and SIGHUP for an Interrupts to take. It must come before any thread
// starts. Also makes a closed pipe an error rather than the end.
void hold_interrupts();

// Calls `on_first`, on its own thread, at the first of those signals. A second ends the process at
// once; its agent then leaves by itself.
class Interrupts {
 public:
  // While `is_debugging` says so, Ctrl-C is left to a debugger that shares our terminal.
  explicit Interrupts(std::function<void()> on_first, std::function<bool()> is_debugging = {});
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  // 0 if none came.
  [[nodiscard]] int signal() const { return signal_; }

 private:
  os::DescriptorPair end_ = os::make_pipe();
  std::atomic<int> signal_ = 0;
  std::thread watcher_;
};

}  // namespace sil::cli
