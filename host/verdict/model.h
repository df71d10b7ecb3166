#pragma once

#include <optional>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/tensor/tensor.h"

namespace sil::verdict {

enum class Arithmetic {
  // The most accurate that there is. It gives the values that are wanted.
  best,
  // A template, with T below the best.
  in_float,
  in_double,
  // As `best`, with every operation rounded one way.
  upward,
  downward,
};

// The function that is probed to derive an allowance: the reference, or, where a test has only
// expected values, the code under test.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual bool is_code_under_test() const = 0;
  [[nodiscard]] virtual bool supports(Arithmetic arithmetic) const = 0;

  // Its outputs, or nothing if it crashed or hung, as it may on inputs that it was not written for.
  // A reference takes floating-point inputs of any type.
  virtual std::optional<Tensors> evaluate(const plan::Case& planned, const Tensors& inputs,
                                          Arithmetic arithmetic) = 0;
};

// One case, ready to be judged.
struct Question {
  const suite::Test& test;
  const plan::Case& planned;
  // Scalars too.
  Tensors inputs;
  Tensors want;
  Model& model;
};

}  // namespace sil::verdict
