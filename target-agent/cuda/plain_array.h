#pragma once

#include <optional>

#include "target-agent/cuda/driver.h"
#include "target-agent/worker/backend.h"

namespace sil::cuda {

// An ordinary allocation. Throws std::bad_alloc.
class DeviceMemory {
 public:
  explicit DeviceMemory(std::size_t bytes) {
    check(driver().cuMemAlloc(&address_, std::max<std::size_t>(bytes, 1)),
          "allocate device memory");
  }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() { driver().cuMemFree(address_); }

  [[nodiscard]] Address address() const { return address_; }

 private:
  Address address_ = 0;
};

// An operand as an ordinary program would have it: in a new allocation of its exact size, and unset
// unless it has an input. A sanitizer then knows its bounds, and which bytes were written. Copies
// are queued on `stream`. Throws std::bad_alloc.
class PlainArray {
 public:
  PlainArray(const worker::Operand& operand, Stream stream) : memory_(operand.bytes) {
    upload(operand, memory_, stream);
  }

  // Gives it the operand's input for another call of the same case.
  void restore(const worker::Operand& operand, Stream stream) {
    if (operand.argument.per_step()) return upload(operand, memory_, stream);
    if (operand.role() != v1::Argument::INOUT || operand.bytes == 0) return;
    if (!original_) upload(operand, original_.emplace(operand.bytes), stream);
    check(driver().cuMemcpyDtoDAsync(address(), original_->address(), operand.bytes, stream),
          "restore an array");
  }

  [[nodiscard]] Address address() const { return memory_.address(); }

 private:
  static void upload(const worker::Operand& operand, const DeviceMemory& to, Stream stream) {
    if (operand.input.empty()) return;
    check(driver().cuMemcpyHtoDAsync(to.address(), operand.input.data(), operand.bytes, stream),
          "upload an array");
  }

  DeviceMemory memory_;
  std::optional<DeviceMemory> original_;
};

}  // namespace sil::cuda
