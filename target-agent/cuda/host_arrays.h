#pragma once

#include <map>

#include "target-agent/cuda/driver.h"
#include "target-agent/worker/host_array.h"

namespace sil::cuda {

// The arrays of an entry that the CPU can reach: in pageable, pinned or managed memory.
class HostArrays {
 public:
  // That of the operand with this index. It is made on first use.
  worker::HostArray& of(const worker::Call& call, std::size_t index) {
    const v1::Argument::Memory memory = call.operands[index].argument.memory();
    const worker::HostArray::Allocator allocator = memory == v1::Argument::PINNED    ? pin
                                                   : memory == v1::Argument::MANAGED ? manage
                                                                                     : nullptr;
    return arrays_.try_emplace({index, memory}, allocator).first->second;
  }

  [[nodiscard]] std::optional<v1::Fault> explain_address(const void* address) const {
    for (const auto& entry : arrays_) {
      if (auto fault = entry.second.explain_address(address)) return fault;
    }
    return std::nullopt;
  }

 private:
  static std::shared_ptr<std::byte> pin(std::size_t bytes) {
    void* start = nullptr;
    check(driver().cuMemHostAlloc(&start, bytes, kMapToDevice), "pin memory");
    return {static_cast<std::byte*>(start), driver().cuMemFreeHost};
  }

  static std::shared_ptr<std::byte> manage(std::size_t bytes) {
    constexpr unsigned kForAllStreams = 1;
    Address start = 0;
    check(driver().cuMemAllocManaged(&start, bytes, kForAllStreams), "allocate managed memory");
    return {reinterpret_cast<std::byte*>(start),
            [start](std::byte*) { driver().cuMemFree(start); }};
  }

  std::map<std::pair<std::size_t, v1::Argument::Memory>, worker::HostArray> arrays_;
};

}  // namespace sil::cuda
