#include "target-agent/machine/nvml.h"

#include <dlfcn.h>

#include <array>

namespace sil::machine {
namespace {

using Handle = struct OpaqueHandle*;

constexpr int kProcessorClock = 1;
constexpr int kMemoryClock = 2;
constexpr int kGpuSensor = 0;
constexpr unsigned kSlowestState = 15;
// The other reasons are idleness and the user's own settings.
constexpr std::array<std::pair<unsigned, const char*>, 3> kThrottles = {
    {{0x04 | 0x80, "power limit"}, {0x20 | 0x40, "temperature"}, {0x08, "the hardware"}}};

template <class... Arguments>
bool call_in(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

void* library() {
  static void* const started = [] {
    void* opened = ::dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    return call_in(opened, "nvmlInit_v2") ? opened : nullptr;
  }();
  return started;
}

// Returns whether it succeeded.
template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  return call_in(library(), name, arguments...);
}

}  // namespace

void start_nvml() { library(); }

std::string driver_release() {
  std::array<char, 96> text{};
  call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size() - 1));
  return text.data();
}

void add_conditions_from_nvml(const std::string& pci_address, v1::Conditions& conditions) {
  Handle gpu = nullptr;
  if (!call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu)) return;
  unsigned value = 0;
  if (call("nvmlDeviceGetPerformanceState", gpu, &value) && value <= kSlowestState)
    conditions.set_power_mode("P" + std::to_string(value));
  if (call("nvmlDeviceGetClockInfo", gpu, kProcessorClock, &value)) conditions.set_gpu_mhz(value);
  if (call("nvmlDeviceGetMaxClockInfo", gpu, kProcessorClock, &value))
    conditions.set_gpu_max_mhz(value);
  if (call("nvmlDeviceGetClockInfo", gpu, kMemoryClock, &value)) conditions.set_memory_mhz(value);
  if (call("nvmlDeviceGetTemperature", gpu, kGpuSensor, &value)) conditions.set_gpu_celsius(value);
  if (call("nvmlDeviceGetPowerUsage", gpu, &value)) conditions.set_watts(value / 1e3);
  if (call("nvmlDeviceGetEnforcedPowerLimit", gpu, &value)) conditions.set_watts_limit(value / 1e3);
  unsigned long long reasons = 0;
  call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu, &reasons);
  for (const auto& [bits, cause] : kThrottles) {
    if ((reasons & bits) != 0) conditions.add_throttled_by(cause);
  }
}

}  // namespace sil::machine
