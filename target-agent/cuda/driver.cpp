#include "target-agent/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <new>

namespace sil::cuda {
namespace {

std::string describe(const Driver& api, Status status) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (api.cuGetErrorName != nullptr) api.cuGetErrorName(status, &name);
  if (api.cuGetErrorString != nullptr) api.cuGetErrorString(status, &text);
  if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", status);
  return fmt::format("{} ({})", text, name);
}

Driver open_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string error = ::dlerror();
    throw DriverUnavailable(
        "the NVIDIA driver can't be loaded: " + error,
        error.starts_with("libcuda.so.1: cannot open shared object file: No such")
            ? DriverUnavailable::kNotInstalled
            : kSuccess);
  }
  Driver api;
  const char* missing = nullptr;
#define SIL_RESOLVE(name, suffix, ...)                                             \
  api.name = reinterpret_cast<decltype(api.name)>(::dlsym(library, #name suffix)); \
  if (api.name == nullptr) missing = #name;
  SIL_NEWER_DRIVER_FUNCTIONS(SIL_RESOLVE)
  missing = nullptr;
  SIL_DRIVER_FUNCTIONS(SIL_RESOLVE)
#undef SIL_RESOLVE
  if (const Status status = api.cuInit != nullptr ? api.cuInit(0) : kSuccess; status != kSuccess) {
    throw DriverUnavailable("the NVIDIA driver does not start: " + describe(api, status), status);
  }
  if (missing != nullptr) {
    throw DriverUnavailable(
        fmt::format("the NVIDIA driver lacks {}; CUDA 10.2 or later is needed", missing), kSuccess);
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = open_driver();
  return api;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only the first call of driver() can throw.
const Driver& opened_driver() noexcept { return driver(); }

std::string text_of(Status status) { return describe(driver(), status); }

void check(Status status, const char* action) {
  if (status == kOutOfMemory) throw std::bad_alloc();
  if (status != kSuccess) throw DriverError(status, action);
}

}  // namespace sil::cuda
