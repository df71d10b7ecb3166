#include "target-agent/cuda/advice.h"

#include <cstdlib>

#include "common/os/gpu_access.h"
#include "common/os/resource_limits.h"
#include "common/os/system.h"

namespace sil::cuda {
namespace {

constexpr Status kStubLibrary = 34;
constexpr Status kDriverMismatch = 803;
constexpr Status kCompatibilityNotSupported = 804;

bool exists(const char* path) {
  std::error_code ignored;
  return std::filesystem::exists(os::system_path(path), ignored);
}

bool is_in_container() { return exists("/.dockerenv") || exists("/run/.containerenv"); }

}  // namespace

bool machine_has_gpu() {
  if (exists("/dev/nvidia0") || exists("/dev/nvhost-gpu") || os::is_tegra()) return true;
  // A container sees its host's bus, but has only the devices that it was given.
  if (is_in_container()) return false;
  for (const auto& device : os::entries_of(os::system_path("/sys/bus/pci/devices"))) {
    if (os::first_line_of(device / "vendor") == "0x10de" &&
        os::first_line_of(device / "class").starts_with("0x03")) {
      return true;
    }
  }
  return false;
}

std::string advice_on_limits() {
  const auto& limit = os::address_limit() ? os::address_limit() : os::data_limit();
  if (!limit) return "";
  return "The CUDA driver reserves far more address space than it uses, so " + limit->text() +
         " is the likely cause. Raise that, or limit memory by a control group.";
}

std::string advice_for(const DriverUnavailable& error) {
  if (error.status == DriverUnavailable::kNotInstalled) {
    if (is_in_container()) return "Start the container with `--runtime nvidia` or `--gpus all`.";
    return os::is_tegra() ? "Install the driver: `sudo apt install nvidia-l4t-cuda`."
                          : "With an NVIDIA GPU, install its driver.";
  }
  if (error.status == kOutOfMemory && os::are_mappings_limited()) return advice_on_limits();
  if (const auto obstacle = os::obstacle_to_gpu()) {
    return "Most likely " + obstacle->cause + ": " + obstacle->fix + ".";
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
      visible != nullptr && error.status == kNoDevice) {
    return std::string("CUDA_VISIBLE_DEVICES is \"") + visible + "\", which may hide the GPU.";
  }
  switch (error.status) {
    case kStubLibrary: return "Take the toolkit's stubs folder out of LD_LIBRARY_PATH.";
    case kDriverMismatch:
    case kCompatibilityNotSupported:
      return "The driver's library and kernel module differ; after an update, restart the machine.";
    default:
      if (os::are_mappings_limited()) return advice_on_limits();
      return "See that the user is in the group video, and what `sudo dmesg` says of the driver.";
  }
}

}  // namespace sil::cuda
