// What the device is, and who may use it.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "tests/boards/fake_driver/fake.h"

namespace fake {

int setting(const std::string& name, int otherwise) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::atoi(value) : otherwise;
}

int attribute(int which) {
  using namespace sil::cuda;
  constexpr int kExclusiveProcess = 3;
  const int capability = setting("FAKE_CUDA_CAPABILITY", 87);
  const std::map<int, int> orin = {
      {kCapabilityMajor, capability / 10},
      {kCapabilityMinor, capability % 10},
      {kMultiprocessors, 8},
      {kIntegrated, 1},
      {kVirtualMemory, 1},
      {kL2Bytes, 1 << 20},
      {kSharedPerBlock, 48 << 10},
      {kComputeMode, std::getenv("FAKE_CUDA_EXCLUSIVE") != nullptr ? kExclusiveProcess : 0}};
  return setting("FAKE_CUDA_ATTRIBUTE_" + std::to_string(which),
                 orin.contains(which) ? orin.at(which) : 0);
}

bool is_broken(const std::string& part) {
  const char* broken = std::getenv("FAKE_CUDA_BROKEN");
  return broken != nullptr && part == broken;
}

}  // namespace fake

using fake::setting;

extern "C" {

int cuInit(unsigned /*flags*/) { return setting("FAKE_CUDA_INIT", 0); }

int cuDriverGetVersion(int* version) {
  *version = setting("FAKE_CUDA_VERSION", 99000);
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = setting("FAKE_CUDA_COUNT", 1);
  return 0;
}

int cuDeviceGetName(char* name, int room, int /*device*/) {
  std::strncpy(name, setting("CUDA_VISIBLE_DEVICES", 0) == 7 ? "Thor" : "Orin", room);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = fake::attribute(attribute);
  return 0;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  *bytes = static_cast<std::size_t>(setting("FAKE_CUDA_MEMORY", 8192)) << 20;
  return 0;
}

int cuDevicePrimaryCtxRetain(void** /*context*/, int /*device*/) {
  constexpr int kDeviceUnavailable = 46;
  const char* file = std::getenv("FAKE_CUDA_EXCLUSIVE");
  if (file == nullptr) return 0;
  static const int lock = ::open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const bool is_free = ::flock(lock, LOCK_EX | LOCK_NB) == 0;
  return ::write(lock, is_free ? "+" : "!", 1) == 1 && is_free ? 0 : kDeviceUnavailable;
}

int cuCtxGetCurrent(void** context) {
  *context = nullptr;
  return 0;
}
}
