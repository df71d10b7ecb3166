#pragma once

#include <cstring>
#include <vector>

#include "target-agent/cuda/driver.h"
#include "target-agent/worker/backend.h"

namespace sil::cuda {

// The parameters of one launch, as cuLaunchKernel takes them. Add the operands in their order.
class KernelArguments {
 public:
  void add_value(const worker::Operand& operand) {
    // Only a struct can be changed later.
    pointers_.push_back(
        operand.argument.is_record()
            ? structs_.emplace_back(operand.input.begin(), operand.input.end()).data()
            : const_cast<std::byte*>(operand.input.data()));
  }

  // `address` must outlive the launch.
  void add_array(const worker::Operand& operand, Address& address) {
    if (!operand.argument.has_holder()) return pointers_.push_back(&address);
    const v1::Argument::Holder& holder = operand.argument.holder();
    std::memcpy(static_cast<std::byte*>(pointers_[holder.argument()]) + holder.offset(), &address,
                sizeof address);
  }

  void** data() { return pointers_.data(); }

 private:
  std::vector<void*> pointers_;
  std::vector<std::vector<std::byte>> structs_;
};

}  // namespace sil::cuda
