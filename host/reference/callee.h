#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "host/verdict/model.h"

namespace sil::reference {

// One of a test's functions on the host: its reference, `prepare`, check or plant. It hides whether
// that is compiled, a script or a recording.
//
// It takes and gives tensors by argument of the test, in the roles that code::convention_of says.
// With steps, it starts afresh for each case and is called for each step.
//
// Whatever is wrong with it ends the test with target::TestStopped and an error, never with a
// failure of the code under test. The exception is evaluate(), whose inputs are our own making, and
// which gives nothing if the function fails on them.
class Callee : public verdict::Model {
 public:
  struct Answer {
    Tensors outputs;
    double seconds = 0;
    // It was seen to overflow a signed integer, or to make a NaN that its outputs may not show.
    bool is_undefined = false;
  };
  using Pending = std::function<Answer()>;

  // A run of steps whose inputs are written just before each.
  class Stepper {
   public:
    virtual ~Stepper() = default;
    [[nodiscard]] virtual const Tensors& outputs() const = 0;
    virtual void step() = 0;
  };

  virtual Answer call(const plan::Case& planned, const Tensors& inputs) = 0;

  // With other leftovers in the memory that it should not read.
  virtual Answer call_again(const plan::Case& planned, const Tensors& inputs) {
    return call(planned, inputs);
  }

  // Several cases, which may run meanwhile. They must outlive what it returns.
  virtual std::vector<Pending> start(std::span<const plan::Case> cases,
                                     const std::vector<Tensors>& inputs);

  // Only a plant need have it.
  virtual std::unique_ptr<Stepper> begin(const plan::Case& planned, const Tensors& inputs);

  // Whether a check is given what the code under test returned.
  [[nodiscard]] virtual bool takes_returned_value() const { return false; }

  [[nodiscard]] bool is_code_under_test() const override { return false; }

  // It gives null, or throws target::TestStopped, if that does not build or fit the test.
  using Retyper = std::function<std::unique_ptr<Callee>(verdict::Retyping)>;
  void retype_with(Retyper retyper) { retyper_ = std::move(retyper); }
  Model* retyped(verdict::Retyping retyping) override;

 private:
  Retyper retyper_;
  std::map<verdict::Retyping, std::unique_ptr<Callee>> retyped_;
};

// A finding of any kind as this function's, with the line that names it.
Finding blame(const suite::Test& test, suite::Purpose purpose, Finding finding);

// It may be far slower than the code under test, so its limit grows with the case, and `timeout`
// only raises it. The case's patience lowers it.
std::chrono::milliseconds time_limit_for(const suite::Test& test, const plan::Case& planned);

// For one more evaluation of what took this long. An iteration may never converge on other inputs.
std::chrono::milliseconds probe_limit_for(double seconds);

}  // namespace sil::reference
