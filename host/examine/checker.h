#pragma once

#include <set>

#include "host/reference/callee.h"

namespace sil::examine {

// Asks a test's check about outputs. It throws what the check does.
class Checker {
 public:
  Checker(const suite::Test& test, reference::Callee& check) : test_(test), check_(check) {}

  // A mismatch if it says no.
  std::optional<Finding> judge(const plan::Case& planned, const Tensors& inputs,
                               const Tensors& outputs);

  // Why its yes is no evidence for this output, if so. `outputs` have passed.
  std::optional<std::string> vacuity(const plan::Case& planned, const Tensors& inputs,
                                     const Tensors& outputs, std::size_t output);

 private:
  [[nodiscard]] Tensors given(const Tensors& inputs, const Tensors& outputs) const;

  const suite::Test& test_;
  reference::Callee& check_;
  // The outputs that it has been seen to look at.
  std::set<std::size_t> telling_;
};

}  // namespace sil::examine
