#include "target-agent/machine/sensors.h"

#include <future>

#include "common/os/system.h"
#include "target-agent/machine/nvml.h"
#include "target-agent/machine/sysfs.h"

namespace sil::machine {
namespace {

constexpr std::chrono::milliseconds kInterval(100);

}  // namespace

v1::Conditions conditions_of(const v1::Device& device) {
  v1::Conditions conditions = conditions_from_sysfs();
  if (device.kind() == v1::Device::GPU && !os::is_tegra()) {
    add_conditions_from_nvml(device.pci_address(), conditions);
    // A virtual machine may have no name of its own.
    if (conditions.model().empty()) conditions.set_model(device.name());
  }
  return conditions;
}

std::vector<v1::Conditions> conditions_during(const v1::Device& device,
                                              const std::function<void()>& work) {
  constexpr std::size_t kMostReadings = 1000;
  std::vector<v1::Conditions> readings = {conditions_of(device)};
  std::future<void> done = std::async(std::launch::async, work);
  while (readings.size() < kMostReadings && done.wait_for(kInterval) != std::future_status::ready)
    readings.push_back(conditions_of(device));
  done.get();
  readings.push_back(conditions_of(device));
  return readings;
}

Sensors::Sensors(bool expects_gpu) {
  if (expects_gpu && !os::is_tegra()) preparation_ = std::jthread(start_nvml);
}

std::optional<v1::Conditions> Sensors::read_if_due(const v1::Device& device) {
  const auto now = std::chrono::steady_clock::now();
  auto due = due_.load();
  if (now < due || !due_.compare_exchange_strong(due, now + kInterval)) {
    return std::nullopt;
  }
  return conditions_of(device);
}

}  // namespace sil::machine
