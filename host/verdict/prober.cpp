#include "host/verdict/prober.h"

#include <atomic>
#include <future>

#include "common/numbers/number_types.h"
#include "host/plan/sources.h"
#include "host/verdict/compare.h"
#include "host/verdict/elementwise.h"

namespace sil::verdict {
namespace {

constexpr std::uint64_t kRandomDraws = 3;
constexpr std::uint64_t kExactDraws = 2;
constexpr double kSmallestJump = 0x1p-13;
constexpr std::size_t kFanInDraws = 2;

// Chosen values are moved this many times further and the change is scaled back, so a slope counts
// in full and a jump hardly.
constexpr double kChosenStretch = 64;
constexpr double kLongestStretchedStep = 0.06;

// Inputs this far away round quite differently.
constexpr double kNearby = 0x1p-7;
// Errors of a double's own size could not be told from its rounding, so they are scaled down.
constexpr double kSmallestJitter = 0x1p-40;

// A reference may round to float at its very end, and then tells nothing about a long sum.
bool has_more_digits_than_float(const Tensor& tensor) {
  bool has = false;
  for_sample(tensor.count(), 64, [&](std::size_t i) {
    has = has || finite_size(tensor.value(i) - static_cast<float>(tensor.value(i))) > 0;
  });
  return has;
}

}  // namespace

void Prober::run(const Trials& trials) const {
  std::atomic<std::size_t> next = 0;
  const auto take_trials = [&] {
    for (std::size_t i = 0; (i = next++) < trials.size();) trials[i]();
  };
  const std::size_t lanes =
      std::min<std::size_t>(question_.model.lanes(question_.planned), trials.size());
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < lanes; ++i)
    others.push_back(std::async(std::launch::async, take_trials));
  take_trials();
  for (std::future<void>& other : others) other.get();
}

void Prober::raise(const Tensor& largest, const Tensor& a, const Tensor& b, double factor) {
  if (!a || !b) return;
  const std::scoped_lock lock(*merging_);
  assign(
      largest,
      [factor](double known, double x, double y) {
        return std::max(known, finite_size(factor * (x - y)));
      },
      largest, a, b);
}

Tensor Prober::evaluate(const Tensors& inputs, Arithmetic arithmetic) const {
  return question_.evaluate(inputs, arithmetic, output_);
}

const Tensor& Prober::unperturbed() {
  if (!unperturbed_)
    unperturbed_ =
        question_.model.is_code_under_test() ? evaluate(question_.inputs) : question_.want(output_);
  return *unperturbed_;
}

bool Prober::refine_fan_in() {
  // The largest come first, and integers last. The code under test might not survive odd indices,
  // and must not be blamed for that.
  std::vector<std::pair<std::size_t, std::uint64_t>> trials;
  for (const bool floating : {true, false}) {
    std::vector<std::size_t> arrays;
    for (std::size_t i = 0; i < question_.inputs.size(); ++i) {
      const Tensor& input = question_.inputs[i];
      if (is_input(question_.test.arguments[i].role) && input.count() > 1 &&
          is_floating(input.scalar()) == floating &&
          (floating || !question_.model.is_code_under_test()))
        arrays.push_back(i);
    }
    std::ranges::stable_sort(arrays, std::greater<>(),
                             [&](std::size_t i) { return question_.inputs[i].count(); });
    for (std::uint64_t draw = 1; draw <= kFanInDraws; ++draw) {
      for (const std::size_t i : arrays) trials.emplace_back(i, draw);
    }
    // Integers are tried only if no floating-point array is summed.
    if (fan_in_ > 1 && fan_in_trials_ <= trials.size()) break;
  }
  if (fan_in_trials_ >= trials.size() || !unperturbed() || unperturbed().count() == 0) return false;
  const auto [i, draw] = trials[fan_in_trials_++];
  Tensors inputs = question_.inputs;
  inputs[i] = with_one_changed(inputs[i], scramble(i) + (draw << 32));
  if (const Tensor result = evaluate(inputs)) {
    const auto changed = static_cast<double>(compare(result, unperturbed(), {}, {}).unequal);
    fan_in_ = std::max(fan_in_, changed * static_cast<double>(inputs[i].count()) /
                                    static_cast<double>(result.count()));
  }
  return true;
}

Tensor Prober::moved(const std::vector<std::size_t>& inputs, const Steps& steps, double stretch,
                     std::uint64_t draw, bool keeps_planted) const {
  Tensors others = question_.inputs;
  for (const std::size_t i : inputs) {
    const Scalar scalar = question_.model.is_code_under_test() ? others[i].scalar() : Scalar::f64;
    const std::uint64_t key = draw == 0 ? 0 : scramble(draw << 32 | i);
    const bool has_planted =
        keeps_planted && !planted_in(*question_.planned.arguments[i].source).empty();
    others[i] = has_planted ? with_drawn_perturbed(question_, i, stretch * steps(i), key)
                            : perturbed(others[i], stretch * steps(i), key, scalar);
  }
  const Tensor result = evaluate(others);
  return result && base_ ? computed(std::minus<>(), result, others[*base_]) : result;
}

Tensor Prober::slope(const std::vector<std::size_t>& inputs, const Steps& steps, double stretch,
                     std::uint64_t draw) const {
  double longest = 0;
  for (const std::size_t i : inputs) longest = std::max(longest, steps(i));
  stretch = std::max(1.0, std::min(stretch, kLongestStretchedStep / longest));
  for (const std::size_t i : inputs) {
    // The code under test gets its own types, in which a smaller step would be lost.
    if (question_.model.is_code_under_test())
      stretch = std::max(
          stretch, std::min(4 * format_of(question_.inputs[i].scalar()).unit_roundoff() / steps(i),
                            0.25 / longest));
  }
  const Tensor up = moved(inputs, steps, stretch, draw);
  const Tensor down = moved(inputs, steps, -stretch, draw);
  if (!up || !down) return {};
  return computed([stretch](double a, double b) { return finite_size(a - b) / (2 * stretch); }, up,
                  down);
}

// An unstable algorithm must not excuse itself. Its noise does not grow with the step, as a slope
// does, so a slope counts only if a longer step confirms it.
Tensor Prober::slope_without_noise(const std::vector<std::size_t>& inputs, const Steps& steps,
                                   std::uint64_t draw) const {
  const Tensor near = slope(inputs, steps, kChosenStretch / 4, draw);
  const Tensor middle = slope(inputs, steps, kChosenStretch * 2, draw);
  const Tensor far = slope(inputs, steps, kChosenStretch * 64, draw);
  if (!near || !middle || !far) return {};
  return computed(
      [](double a, double b, double c) {
        return std::fabs(a - b) <= b / 4 ? b : std::min({a, b, c});
      },
      near, middle, far);
}

Prober::Sensitivity Prober::sensitivity() {
  while (refine_fan_in()) {
  }
  const Tensor none = zeros_like(question_.want(output_));
  Sensitivity found{zeros_like(none), zeros_like(none)};
  if (!unperturbed()) return found;
  const Tensor still =
      base_ ? computed(std::minus<>(), unperturbed(), question_.inputs[*base_]) : unperturbed();

  const FloatingInputs inputs = floating_inputs(question_);
  Trials trials;
  for (const auto* group : {&inputs.drawn, &inputs.chosen, &inputs.scalars}) {
    if (group->empty()) continue;
    // A scalar meets one rounding in each use, however long the sum.
    const double terms = group == &inputs.scalars ? 1 : fan_in_;
    const bool is_one_number = group->size() == 1 && question_.inputs[group->front()].count() == 1;
    for (std::uint64_t draw = is_one_number ? kRandomDraws : 0; draw <= kRandomDraws; ++draw) {
      const Tensor& largest = draw == 0 ? found.together : found.apart;
      const std::uint64_t pattern = is_one_number ? 0 : draw;
      const Steps steps = [this, draw, terms](std::size_t i) {
        const double roundoff = grade_.roundoff_of(i);
        return draw == 0 ? grade_.of_operations(roundoff) + grade_.of_order(roundoff, terms)
                         : grade_.of_terms(roundoff, terms);
      };
      if (question_.model.is_code_under_test()) {
        trials.emplace_back([&, group, steps, pattern] {
          raise(largest, slope_without_noise(*group, steps, pattern), none);
        });
      } else if (group != &inputs.drawn) {
        trials.emplace_back([&, group, steps, pattern] {
          raise(largest, slope(*group, steps, kChosenStretch, pattern), none);
        });
      } else {
        // Both signs push a near-tie across its threshold.
        for (const double sign : {1, -1}) {
          trials.emplace_back([&, group, steps, pattern, sign] {
            raise(largest, moved(*group, steps, sign, pattern, true), still);
          });
        }
      }
    }
  }
  run(trials);
  return found;
}

Tensor Prober::one_sample_of_sensitivity() const {
  const FloatingInputs inputs = floating_inputs(question_);
  if (inputs.drawn.empty() || question_.model.is_code_under_test()) return {};
  const Steps steps = [this](std::size_t i) {
    return grade_.of_terms(grade_.roundoff_of(i), fan_in_);
  };
  const Tensor result = moved(inputs.drawn, steps, 1, 1, true);
  return result ? computed([](double a, double b) { return finite_size(a - b); }, result,
                           question_.want(output_))
                : result;
}

std::vector<Tensor> Prober::other_outputs(std::size_t count) {
  std::vector<Tensor> outputs(count);
  Trials trials;
  for (std::size_t draw = 0; draw < count; ++draw)
    trials.emplace_back([&, draw] { outputs[draw] = evaluate(others_like(question_, draw)); });
  run(trials);
  std::erase_if(outputs, [](const Tensor& output) { return !output; });
  return outputs;
}

Tensor Prober::output_at_unit_scale() const {
  constexpr double kSmall = 0.1;
  Tensors inputs = question_.inputs;
  bool has_small = false;
  for (std::size_t i = 0; i < inputs.size() && !question_.test.has(suite::Purpose::prepare); ++i) {
    if (!plan::takes_default(question_.test.arguments[i]) || !is_floating(inputs[i].scalar()))
      continue;
    const double rms = scale_of(inputs[i]).rms;
    if (rms == 0 || rms > kSmall) continue;
    inputs[i] = perturbed(inputs[i], 1 / rms - 1, 0, inputs[i].scalar());
    has_small = true;
  }
  return has_small && !question_.model.is_code_under_test() ? evaluate(inputs) : Tensor();
}

// One sample of a rounding error may be small by chance, so nearby inputs give two more.
void Prober::add_noise_of_precisions(Trials& trials) {
  const Model& model = question_.model;
  for (const Arithmetic other : {grade_.native(), Arithmetic::wider}) {
    if (!model.supports(other)) continue;
    const Tensor result = evaluate(question_.inputs, other);
    if (!result || same_bits(result, question_.want(output_))) continue;
    raise(noise_->usual, result, question_.want(output_));
    if (other != Arithmetic::wider || has_more_digits_than_float(result)) {
      noise_->in_other_precision = result;
      noise_->want_is_noisy = other == Arithmetic::wider;
    }
    for (const std::uint64_t draw : {1, 2}) {
      trials.emplace_back([this, other, draw] {
        Tensors nearby = question_.inputs;
        for (std::size_t i = 0; i < nearby.size(); ++i) {
          if (!is_input(question_.test.arguments[i].role) || !is_floating(nearby[i].scalar()))
            continue;
          const bool is_double = grade_.roundoff_of(i) == kDoubleRoundoff;
          nearby[i] = perturbed(nearby[i], kNearby, scramble(draw << 48 | i),
                                is_double ? Scalar::f64 : Scalar::f32);
        }
        raise(noise_->usual, evaluate(nearby, other), evaluate(nearby));
      });
    }
  }
}

// What rounding one way does to a very long sum is far beyond its true error.
void Prober::add_wider_build() {
  Model* wider = question_.model.retyped({});
  if (wider == nullptr) return;
  const Tensor result = question_.arranged(
      wider->evaluate(question_.planned, question_.inputs, Arithmetic::best), output_);
  if (!result) return;
  const Bound reach{.relative = grade_.of_operations(kFloatRoundoff),
                    .own = computed([](double way) { return 4 * way; }, noise_->directed)};
  if (!failing_indices(result, question_.want(output_), reach, 1).empty()) return;
  raise(noise_->usual, result, question_.want(output_));
  noise_->in_other_precision = result;
}

const Prober::Noise& Prober::noise() {
  if (noise_) return *noise_;
  noise_.emplace();
  if (question_.model.is_code_under_test()) return *noise_;
  const Tensor& want = question_.want(output_);
  noise_->usual = zeros_like(want);
  Trials trials;
  add_noise_of_precisions(trials);
  // Rounding one way gives the worst case. A result with more digits gives the true error.
  const bool knows_error = noise_->in_other_precision && noise_->want_is_noisy;
  for (const Arithmetic way : {Arithmetic::upward, Arithmetic::downward}) {
    if (knows_error || !question_.model.supports(way)) continue;
    if (!noise_->directed) noise_->directed = zeros_like(want);
    trials.emplace_back(
        [&, way] { raise(noise_->directed, evaluate(question_.inputs, way), want); });
  }
  const double roundoff =
      grade_.native() == Arithmetic::in_float ? kFloatRoundoff : kDoubleRoundoff;
  const double size = std::max(roundoff, kSmallestJitter);
  // Where exact arithmetic errs, an index may become another. Such a jump must excuse nothing.
  const double jump = kSmallestJump * scale_of(want).rms;
  for (std::uint64_t draw = 2; draw < 2 + kRandomDraws + kExactDraws; ++draw) {
    trials.emplace_back([&, draw] {
      const bool moves_exact = draw >= 2 + kRandomDraws;
      const Jitter jitter{size, draw, moves_exact ? Jitter::Aim::exact_floats : Jitter::Aim::floats,
                          fan_in_};
      Tensor result = question_.evaluate(question_.inputs, jitter, output_);
      if (result && moves_exact)
        result = computed(
            [=](double number, double wanted) {
              return std::fabs(number - wanted) < jump ? number : wanted;
            },
            result, want);
      raise(noise_->usual, result, want, roundoff / size);
    });
  }
  run(trials);
  if (noise_->directed && !noise_->in_other_precision && fan_in_ > kVeryLongSum) add_wider_build();
  return *noise_;
}

}  // namespace sil::verdict
