#pragma once

#include <fmt/core.h>

#include <utility>

#include "target-agent/emulator/checks/check.h"
#include "target-agent/emulator/checks/wording.h"
#include "target-agent/emulator/faults.h"

namespace sil::emulator {

// Ends the kernel at an access that is not aligned for its type, as a GPU does.
class AlignmentCheck final : public Check {
 public:
  static constexpr const char* kName = "alignment";
  using Check::Check;

  void on_misaligned_access(const Region& region, const void* address, std::size_t alignment,
                            const void* code) override {
    v1::Fault fault = fault_in(region, v1::Fault::CUDA_ERROR);
    const std::string place = cite(fault, code);
    fault.MergeFrom(cuda_fault(
        cudaErrorMisalignedAddress,
        fmt::format("{} accessed {}{} as a type that needs {}-byte alignment, and is {} bytes off",
                    kernel_.describe_thread(), region.element_at(address), place, alignment,
                    reinterpret_cast<std::uintptr_t>(address) % alignment)));
    kernel_.fail(std::move(fault));
  }
};

}  // namespace sil::emulator
