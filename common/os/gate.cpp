#include "common/os/gate.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <thread>

namespace sil::os {

void SharedCounter::raise_to(std::uint32_t value) {
  value_ = value;
  if (has_sleeper_ != 0) ::syscall(SYS_futex, &value_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

std::uint32_t SharedCounter::await_above(std::uint32_t value, std::chrono::milliseconds patience) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  // With few cores, the process that is waited for may need this one.
  static const bool has_cores_to_spare = std::thread::hardware_concurrency() > 4;
  for (const auto end = Clock::now() + 300us; value_ <= value && Clock::now() < end;) {
    if (!has_cores_to_spare) std::this_thread::yield();
  }
  if (value_ > value) return value_;
  has_sleeper_ = 1;
  if (const std::uint32_t seen = value_; seen <= value) {
    const timespec limit{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    ::syscall(SYS_futex, &value_, FUTEX_WAIT, seen, &limit, nullptr, 0);
  }
  has_sleeper_ = 0;
  return value_;
}

}  // namespace sil::os
