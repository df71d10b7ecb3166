#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "host/verdict/compare.h"
#include "host/verdict/model.h"

namespace sil::verdict {

// The derived allowance of one floating-point output: how far a correct kernel may be from the
// wanted values, so that users need not guess a tolerance. docs/tolerance.md gives the rule.
//
// It starts at its tightest. Compare against bound(), and while that fails, call widen() and
// compare again. Every term only widens it, so most cases never pay for the later ones.
//
// Widening calls the reference several times, on perturbed inputs that it may not survive. A wide
// allowance can also excuse anything, so the caller must ask whether a pass under it is evidence,
// as OutputJudge does. The question must outlive it.
class Allowance {
 public:
  Allowance(const Question& question, std::size_t output, const Scale& scale);

  [[nodiscard]] const Bound& bound() const { return bound_; }

  // Adds the next term. False if none is left.
  bool widen();

  // For a recording.
  Probed probe_fully() &&;

  // Whether it has needed runs of the model.
  [[nodiscard]] bool was_probed() const { return stage_ >= Stage::sensitivity; }

  // The relative error that one operation of the code under test may have.
  [[nodiscard]] double unit_roundoff() const { return unit_roundoff_; }

  // How far the reference's own rounding moves each element, in the precision under test. Empty if
  // that can't be measured.
  const Tensor& reference_noise();

  // Whether that is the noise of the wanted values themselves, not of a template in float.
  [[nodiscard]] bool want_is_noisy() const;

 private:
  enum class Stage { plain, declared, sensitivity, rounding };

  using Trials = std::vector<std::function<void()>>;

  // Side by side if the model allows. Each may only raise what it measures, so order plays no part.
  void run(const Trials& trials) const;
  void raise(const Tensor& largest, const Tensor& a, const Tensor& b, double factor);
  void add_sensitivity();
  void add_rounding();
  void update_bound();
  double fan_in();
  // They raise the bound to what inputs that are off by `delta` do. Those are moved by `step`.
  void add_probes(const std::vector<std::size_t>& inputs, double delta, double step,
                  Trials& trials);
  [[nodiscard]] Tensor evaluate(const Tensors& inputs, Arithmetic arithmetic) const;
  [[nodiscard]] Scalar probe_type(std::size_t input) const;
  [[nodiscard]] Arithmetic native() const;
  [[nodiscard]] double delta() const;

  const Question& question_;
  std::size_t output_;
  Scale scale_;
  double unit_roundoff_;
  Stage stage_ = Stage::plain;
  double fan_in_ = 1;
  // What the model gives for the inputs as they are.
  Tensor unperturbed_;
  std::optional<Tensor> noise_;
  std::optional<Probed> recorded_;
  Bound bound_;
  // Held by a trial while it adds what it has found.
  std::unique_ptr<std::mutex> merging_ = std::make_unique<std::mutex>();
};

}  // namespace sil::verdict
