#pragma once

#include <optional>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/verdict/arrangement.h"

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
  // In double, where `best` is in the declared types because the function may depend on them.
  wider,
};

// What probing has measured for one output. Both tensors are doubles, one for each wanted number.
struct Probed {
  double fan_in = 1;
  Tensor sensitivity;
  // With the reference's own rounding added.
  Tensor with_rounding;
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

  // How many threads may call evaluate() for this case at once, and gain by it.
  [[nodiscard]] virtual unsigned lanes(const plan::Case& /*planned*/) const { return 1; }

  // What a recording has in place of probing.
  virtual std::optional<Probed> recorded(const plan::Case& /*planned*/, const Tensors& /*inputs*/,
                                         std::size_t /*output*/) {
    return std::nullopt;
  }
};

// One case, ready to be judged.
struct Question {
  const suite::Test& test;
  const plan::Case& planned;
  // Scalars too.
  Tensors inputs;
  Arrangement arrangement;
  Model& model;

  // Arranged. Empty for an output that only a check judges.
  [[nodiscard]] const Tensor& want(std::size_t output) const { return arrangement.want()[output]; }

  // What the model gives for other inputs, arranged alike. Empty if it gives nothing that can be.
  [[nodiscard]] Tensor evaluate(const Tensors& other_inputs, Arithmetic arithmetic,
                                std::size_t output) const {
    const std::optional<Tensors> outputs = model.evaluate(planned, other_inputs, arithmetic);
    try {
      return outputs ? arrangement.arranged(*outputs, output) : Tensor();
    } catch (const BadExtent&) {
      return {};
    }
  }
};

}  // namespace sil::verdict
