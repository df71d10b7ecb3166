#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "host/verdict/grade.h"
#include "host/verdict/perturb.h"

namespace sil::verdict {

// Measures how one output of the model behaves near a case's inputs, by running it on others that
// it may not survive. All tensors are doubles, one for each wanted number. The question must
// outlive it.
class Prober {
 public:
  // If the output is a small update to the input `base`, it is the update that is measured.
  Prober(const Question& question, std::size_t output, const Grade& grade,
         std::optional<std::size_t> base)
      : question_(question), output_(output), grade_(grade), base_(base) {}

  // The most inputs that are known to feed one number of the output.
  [[nodiscard]] double fan_in() const { return fan_in_; }
  // With one more run. False if nothing is left to try.
  bool refine_fan_in();

  // How far rounding in the code under test may move each number.
  struct Sensitivity {
    // If all terms err the same way.
    Tensor together;
    // If each errs by itself.
    Tensor apart;
  };
  Sensitivity sensitivity();
  // A part of `apart` that takes one run. It may be empty.
  [[nodiscard]] Tensor one_sample_of_sensitivity() const;

  // Outputs for other inputs of the same kind.
  std::vector<Tensor> other_outputs(std::size_t count);

  // With the small inputs that the user did not ask for made about 1. Empty if there are none.
  [[nodiscard]] Tensor output_at_unit_scale() const;

  // How far the reference's own rounding moves each number. What can't be measured is empty.
  struct Noise {
    // As it rounds in the precision under test.
    Tensor usual;
    // If it always rounds one way.
    Tensor directed;
    // Its result in the precision that the wanted values are not in.
    Tensor in_other_precision;
    // That is the more accurate one, or there is none.
    bool want_is_noisy = true;
  };
  const Noise& noise();

 private:
  using Trials = std::vector<std::function<void()>>;

  // Side by side if the model allows. Each may only raise what it measures, so order plays no part.
  void run(const Trials& trials) const;
  void raise(const Tensor& largest, const Tensor& a, const Tensor& b, double factor = 1);
  [[nodiscard]] Tensor evaluate(const Tensors& inputs,
                                Arithmetic arithmetic = Arithmetic::best) const;
  // What the model gives for the inputs as they are.
  const Tensor& unperturbed();

  // By which share of itself an input is moved.
  using Steps = std::function<double(std::size_t input)>;
  // The output, or its update, with `inputs` moved by `stretch` times their steps.
  [[nodiscard]] Tensor moved(const std::vector<std::size_t>& inputs, const Steps& steps,
                             double stretch, std::uint64_t draw, bool keeps_planted = false) const;
  // What those steps do, judging by larger ones to both sides.
  [[nodiscard]] Tensor slope(const std::vector<std::size_t>& inputs, const Steps& steps,
                             double stretch, std::uint64_t draw) const;
  [[nodiscard]] Tensor slope_without_noise(const std::vector<std::size_t>& inputs,
                                           const Steps& steps, std::uint64_t draw) const;
  void add_noise_of_precisions(Trials& trials);
  void add_wider_build();

  const Question& question_;
  std::size_t output_;
  Grade grade_;
  std::optional<std::size_t> base_;
  double fan_in_ = 1;
  std::size_t fan_in_trials_ = 0;
  std::optional<Tensor> unperturbed_;
  std::optional<Noise> noise_;
  // Held by a trial while it adds what it has found.
  std::unique_ptr<std::mutex> merging_ = std::make_unique<std::mutex>();
};

}  // namespace sil::verdict
