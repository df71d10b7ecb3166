#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "common/ptx/module.h"

namespace sil::build {

// Tells how the addresses in one function of PTX change from a thread to its neighbour along x. It
// follows arithmetic and not branches, so it is a strong sign and no proof. The function must
// outlive it.
class Indices {
 public:
  // An address that is a parameter, plus a register, plus a constant.
  struct Index {
    std::string name;
    std::int64_t constant;
    // The bytes between neighbouring threads. It is never 0.
    std::int64_t stride;
  };

  explicit Indices(const ptx::Function& function);

  // Nothing unless each thread of a row gets another address.
  [[nodiscard]] std::optional<Index> of(const ptx::Operand& address) const;

 private:
  // Nothing if it differs from thread to thread.
  using Stride = std::optional<std::int64_t>;
  struct Register {
    // Null if there are several.
    const ptx::Instruction* only_writer = nullptr;
    bool has_stride = false;
    Stride stride;
  };

  [[nodiscard]] bool has_stride(const ptx::Operand& operand) const;
  [[nodiscard]] Stride stride_of(const ptx::Operand& operand) const;
  [[nodiscard]] Stride product_of(const ptx::Operand& a, const ptx::Operand& b) const;
  [[nodiscard]] Stride result_of(const ptx::Instruction& instruction) const;
  [[nodiscard]] const ptx::Instruction* only_writer_of(const ptx::Operand& operand) const;
  [[nodiscard]] bool loads_parameter(const ptx::Instruction& instruction) const;
  [[nodiscard]] bool is_parameter(const ptx::Operand& operand) const;

  const ptx::Function& function_;
  std::unordered_map<std::string, Register> registers_;
};

}  // namespace sil::build
