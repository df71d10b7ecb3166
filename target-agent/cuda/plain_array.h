#pragma once

#include "target-agent/cuda/driver.h"
#include "target-agent/worker/backend.h"

namespace sil::cuda {

// An operand as an ordinary program would have it: in a new allocation of its exact size, and unset
// unless it has an input. A sanitizer then knows its bounds, and which bytes were written.
class PlainArray {
 public:
  // The copy is queued on `stream`. Throws std::bad_alloc.
  PlainArray(const worker::Operand& operand, Stream stream) {
    check(driver().cuMemAlloc(&address_, std::max<std::size_t>(operand.bytes, 1)),
          "allocate device memory");
    if (operand.input.empty()) return;
    check(driver().cuMemcpyHtoDAsync(address_, operand.input.data(), operand.bytes, stream),
          "upload an array");
  }
  PlainArray(const PlainArray&) = delete;
  PlainArray& operator=(const PlainArray&) = delete;
  ~PlainArray() { driver().cuMemFree(address_); }

  [[nodiscard]] Address address() const { return address_; }

 private:
  Address address_ = 0;
};

}  // namespace sil::cuda
