#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "proto/sil/agent.pb.h"

namespace sil::machine {

// The conditions that a device runs in: from sysfs on a Jetson, and from NVML too elsewhere.
v1::Conditions conditions_of(const v1::Device& device);

// Does `work`, and reads them before it, ten times a second while it lasts, and after it.
std::vector<v1::Conditions> conditions_during(const v1::Device& device,
                                              const std::function<void()>& work);

// Reads them often enough, and cheaply enough, to do so after every batch. Thread-safe.
class Sensors {
 public:
  // For a GPU, prepares in the background.
  explicit Sensors(bool expects_gpu);

  // Nothing if it was asked less than a tenth of a second ago.
  std::optional<v1::Conditions> read_if_due(const v1::Device& device);

 private:
  std::atomic<std::chrono::steady_clock::time_point> due_{};
  std::jthread preparation_;
};

}  // namespace sil::machine
