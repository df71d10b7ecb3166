#pragma once

#include <optional>

#include "target-agent/cuda/pinned_memory.h"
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
  ~DeviceMemory() { opened_driver().cuMemFree(address_); }

  [[nodiscard]] Address address() const { return address_; }

 private:
  Address address_ = 0;
};

// An operand as an ordinary program would have it: in a new allocation of its exact size, and unset
// unless it has an input. A sanitizer then knows its bounds, and which bytes were written. Copies
// are queued on `stream`. Throws std::bad_alloc.
class PlainArray {
 public:
  PlainArray(const worker::Operand& operand, const PinnedMemory& pinned, Stream stream)
      : pinned_(pinned), stream_(stream), memory_(operand.bytes) {
    upload(operand.input, address());
  }

  // Gives it the operand's input for another call of the same case.
  void restore(const worker::Operand& operand) {
    if (operand.argument.per_step()) return upload(operand.input, address());
    if (operand.role() != v1::Argument::INOUT || operand.bytes == 0) return;
    if (!original_) upload(operand.input, original_.emplace(operand.bytes).address());
    check(driver().cuMemcpyDtoDAsync(address(), original_->address(), operand.bytes, stream_),
          "restore an array");
  }

  [[nodiscard]] Address address() const { return memory_.address(); }

 private:
  void upload(std::span<const std::byte> from, Address to) const {
    for (std::size_t done = 0, bytes = 0; done < from.size(); done += bytes) {
      bytes = pinned_.bytes_in_granule(from.subspan(done));
      check(driver().cuMemcpyHtoDAsync(to + done, &from[done], bytes, stream_), "upload an array");
    }
  }

  const PinnedMemory& pinned_;
  Stream stream_;
  DeviceMemory memory_;
  std::optional<DeviceMemory> original_;
};

}  // namespace sil::cuda
