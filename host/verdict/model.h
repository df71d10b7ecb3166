#pragma once

#include <optional>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/verdict/arrangement.h"
#include "host/verdict/experience.h"

namespace sil::verdict {

enum class Arithmetic {
  // The most accurate that there is. It gives the values that are wanted.
  best,
  // A template with T below the best.
  in_float,
  in_double,
  // With every operation rounded one way, in the precision that the function is written in.
  upward,
  downward,
  // In double, where `best` is in the declared types because the function may depend on them.
  wider,
};

// A C++ function can be built again with doubles for its floats, or the other way round.
struct Retyping {
  bool is_wider = true;
  // Unless it is 0, inexact constants are off by a few roundoffs of a float. The negative number
  // moves each the other way.
  int nudge = 0;

  auto operator<=>(const Retyping&) const = default;
};

// Errors that a script's own operations are made to commit.
struct Jitter {
  enum class Aim {
    // How far floats move, if each inexact result errs.
    floats,
    // The same if exact results do too, as they may in another formula.
    exact_floats,
    // On which side of a near-tie an integer may fall.
    ties,
  };

  // Relative.
  double size = 0;
  // Draws 0 and 1 move all results away from zero and towards it. Others move each at random.
  std::uint64_t draw = 0;
  Aim aim = Aim::floats;
  // Of the longest sum.
  double terms = 1;
};

// All that probing has found for one output, as doubles, one for each wanted number. Those that do
// not apply are empty.
struct Probed {
  Tensor allowance;
  // Of a very long sum: what it comes to in the other precision.
  Tensor drifted;
  // Of integers: how far near-ties can take them.
  Tensor lowest;
  Tensor highest;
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

  // The same with errors in its arithmetic. Nothing also if it can't be made to commit any.
  virtual std::optional<Tensors> evaluate_jittered(const plan::Case& /*planned*/,
                                                   const Tensors& /*inputs*/,
                                                   const Jitter& /*jitter*/) {
    return std::nullopt;
  }

  // Whether an evaluation has ever given nothing because it took too long.
  [[nodiscard]] virtual bool has_timed_out() const { return false; }

  // Null if it can't be built so. The first call may take a compiler's time. Code that looks at the
  // bits of its numbers then computes something else, which the caller must rule out.
  virtual Model* retyped(Retyping /*retyping*/) { return nullptr; }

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
  // Of the test's earlier cases, by output. It may be null.
  std::map<std::size_t, Experience>* experience = nullptr;

  // Arranged. Empty for an output that only a check judges.
  [[nodiscard]] const Tensor& want(std::size_t output) const { return arrangement.want()[output]; }

  [[nodiscard]] bool is_rounded_again(std::size_t output) const {
    return experience != nullptr && (*experience)[output].is_rounded_again;
  }

  // What the model gives for other inputs, arranged alike. Empty if it gives nothing that can be.
  [[nodiscard]] Tensor evaluate(const Tensors& other_inputs, Arithmetic arithmetic,
                                std::size_t output) const {
    return arranged(model.evaluate(planned, other_inputs, arithmetic), output);
  }

  [[nodiscard]] Tensor evaluate(const Tensors& other_inputs, const Jitter& jitter,
                                std::size_t output) const {
    return arranged(model.evaluate_jittered(planned, other_inputs, jitter), output);
  }

  [[nodiscard]] Tensor arranged(const std::optional<Tensors>& outputs, std::size_t output) const {
    try {
      return outputs ? arrangement.arranged(*outputs, output) : Tensor();
    } catch (const BadExtent&) {
      return {};
    }
  }
};

}  // namespace sil::verdict
