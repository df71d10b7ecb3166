#pragma once

#include <fmt/core.h>

#include <utility>

#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/checks/wording.h"
#include "target-agent/emulator/faults.h"

namespace sil::emulator {

// Ends the kernel when it uses an argument that lies in pageable host memory.
class HostPointerCheck final : public Check {
 public:
  static constexpr const char* kName = "host-pointers";
  using Check::Check;

  void on_host_access(const Region& array, const MemoryAccess& access) override {
    v1::Fault fault = cuda_fault(cudaErrorIllegalAddress,
                                 fmt::format("{} {}, which is in host memory", verb_of(access.mode),
                                             array.element_at(access.address)));
    fault.set_argument(array.name);
    kernel_.fail(with_place(std::move(fault), kernel_.describe_thread(), access.code));
  }
};

}  // namespace sil::emulator
