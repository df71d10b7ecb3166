#include "host/verdict/allowance.h"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cstring>
#include <future>

#include "common/numbers/number_types.h"
#include "host/verdict/perturb.h"

namespace sil::verdict {
namespace {

using suite::Precision;
using suite::Role;

constexpr double kFloatRoundoff = 0x1p-24;
constexpr double kDoubleRoundoff = 0x1p-53;

// The rule's constants.
constexpr double kRoundoffs = 32;
constexpr double kTemplateNoiseFactor = 32;
constexpr double kDirectedNoiseFactor = 8;
constexpr double kJitter = 0x1p-7;
constexpr double kLargestDelta = 0.25;

// Values that the user chose may lie exactly on a threshold, and on purpose. They are moved this
// many times further and the change is scaled back, so a slope counts in full and a jump hardly.
constexpr double kChosenStretch = 64;

// What `precision` adds.
struct Declared {
  // Relative, once for each operand and once for each operation.
  double of_operands = 0;
  double of_operations = 0;
  double absolute = 0;
};

Declared declared_by(const suite::Test& test) {
  Declared sum;
  for (const Precision precision : test.precision) {
    if (precision == Precision::fast_math) sum.absolute += 0x1p-20;
    if (precision == Precision::tf32) sum.of_operands += 0x1p-9;
    if (precision == Precision::bfloat16 || precision == Precision::bfloat16_sums)
      sum.of_operations += 0x1p-6;
    if (precision == Precision::half || precision == Precision::half_sums) {
      sum.of_operations += 0x1p-9;
      sum.absolute += 0x1p-22;
    }
  }
  return sum;
}

// Arithmetic may be as coarse as the output or any array that feeds it. Narrower types than float
// are taken to be computed in float.
double roundoff_of(const suite::Test& test, std::size_t output) {
  const auto any_is = [&](bool arrays, const auto& predicate) {
    return std::any_of(test.arguments.begin(), test.arguments.end(), [&](const auto& argument) {
      const bool feeds = arrays ? suite::is_input(argument.role) || argument.role == Role::scratch
                                : argument.role == Role::value;
      return feeds && predicate(argument.type.scalar);
    });
  };
  const auto is_coarse = [](Scalar scalar) { return is_floating(scalar) && scalar != Scalar::f64; };
  const bool in_float =
      is_coarse(test.arguments[output].type.scalar) ||
      any_is(any_is(true, is_floating), is_coarse) ||
      std::count(test.precision.begin(), test.precision.end(), Precision::single) > 0;
  return in_float ? kFloatRoundoff : kDoubleRoundoff;
}

// The floating-point inputs that are not all zero.
struct Inputs {
  std::vector<std::size_t> drawn;
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> scalars;
};

Inputs floating_inputs(const Question& question) {
  Inputs found;
  for (std::size_t i = 0; i < question.inputs.size(); ++i) {
    const Tensor& input = question.inputs[i];
    if (!input || !is_floating(input.scalar()) || scale_of(input).largest == 0) continue;
    const auto& source = question.planned.arguments[i].source;
    if (!source) {
      found.scalars.push_back(i);
      continue;
    }
    const bool is_drawn = std::holds_alternative<vectors::Uniform>(source->distribution) ||
                          std::holds_alternative<vectors::Normal>(source->distribution) ||
                          std::holds_alternative<vectors::Magnitudes>(source->distribution);
    (is_drawn && !question.model.is_code_under_test() ? found.drawn : found.chosen).push_back(i);
  }
  return found;
}

// A copy with one number changed: far, or, for integers, which may be indices, to another of them.
Tensor with_one_changed(const Tensor& input, std::uint64_t key) {
  Tensor changed = input.copy_as(input.scalar());
  const std::size_t index = scramble(key) % input.count();
  if (is_floating(input.scalar())) {
    const double far = std::min(2 * scale_of(input).largest + 1, format_of(input.scalar()).largest);
    convert(Scalar::f64, &far, input.scalar(), changed.at(index), 1);
    return changed;
  }
  std::size_t donor = index;
  for (std::size_t tries = 1; tries <= 64 && input.number(donor) == input.number(index); ++tries) {
    donor = scramble(key + tries) % input.count();
  }
  std::memcpy(changed.at(index), input.at(donor), size_of(input.scalar()));
  return changed;
}

}  // namespace

Allowance::Allowance(const Question& question, std::size_t output, const Scale& scale)
    : question_(question),
      output_(output),
      scale_(scale),
      unit_roundoff_(roundoff_of(question.test, output)) {
  update_bound();
}

bool Allowance::widen() {
  if (stage_ == Stage::rounding) return false;
  stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
  if (stage_ == Stage::declared && question_.test.precision.empty()) return widen();
  if (stage_ == Stage::sensitivity)
    recorded_ = question_.model.recorded(question_.planned, question_.inputs, output_);
  if (recorded_) {
    fan_in_ = recorded_->fan_in;
    bound_.own = stage_ == Stage::sensitivity ? recorded_->sensitivity : recorded_->with_rounding;
  } else if (stage_ == Stage::sensitivity) {
    add_sensitivity();
  } else if (stage_ == Stage::rounding) {
    add_rounding();
  }
  update_bound();
  return true;
}

Probed Allowance::probe_fully() && {
  while (!was_probed()) widen();
  Tensor sensitivity = bound_.own.copy_as(Scalar::f64);
  widen();
  return {fan_in_, std::move(sensitivity), bound_.own};
}

double Allowance::delta() const {
  const Declared declared = stage_ == Stage::plain ? Declared() : declared_by(question_.test);
  const double per_operation = kRoundoffs * unit_roundoff_ + declared.of_operations;
  return std::min(kLargestDelta, per_operation * std::sqrt(fan_in_) + declared.of_operands);
}

void Allowance::update_bound() {
  const Declared declared = stage_ == Stage::plain ? Declared() : declared_by(question_.test);
  const Scalar scalar = question_.test.arguments[output_].type.scalar;
  bound_.relative = delta();
  bound_.absolute =
      (kRoundoffs * unit_roundoff_ + declared.of_operands + declared.of_operations) * scale_.rms +
      declared.absolute + (unit_roundoff_ == kFloatRoundoff ? FLT_MIN : DBL_MIN);
  if (bound_.own) bound_.absolute += median_of(bound_.own, question_.want(output_), scale_.ceiling);
  bound_.ulps = is_narrower_than_float(scalar) ? 0.5 : 0;
}

Tensor Allowance::evaluate(const Tensors& inputs, Arithmetic arithmetic) const {
  return question_.evaluate(inputs, arithmetic, output_);
}

Scalar Allowance::probe_type(std::size_t input) const {
  return question_.model.is_code_under_test() ? question_.inputs[input].scalar() : Scalar::f64;
}

Arithmetic Allowance::native() const {
  return unit_roundoff_ == kFloatRoundoff ? Arithmetic::in_float : Arithmetic::in_double;
}

void Allowance::run(const Trials& trials) const {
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

void Allowance::raise(const Tensor& largest, const Tensor& a, const Tensor& b, double factor) {
  const std::scoped_lock lock(*merging_);
  raise_to_distance(largest, a, b, factor);
}

double Allowance::fan_in() {
  const Scale scale = scale_of(unperturbed_);
  double largest = 1;
  const auto change_one = [&](std::size_t i, std::uint64_t draw) {
    Tensors inputs = question_.inputs;
    inputs[i] = with_one_changed(inputs[i], scramble(i) + (draw << 32));
    const Tensor moved = evaluate(inputs, Arithmetic::best);
    if (!moved || moved.count() == 0) return;
    const auto changed = static_cast<double>(compare(moved, unperturbed_, scale, {}).unequal);
    const std::scoped_lock lock(*merging_);
    largest = std::max(largest, changed * static_cast<double>(inputs[i].count()) /
                                    static_cast<double>(moved.count()));
  };
  // Integers are tried only if no floating-point array is summed.
  for (const bool floating : {true, false}) {
    Trials trials;
    for (std::size_t i = 0; i < question_.inputs.size(); ++i) {
      const Tensor& input = question_.inputs[i];
      if (!suite::is_input(question_.test.arguments[i].role) || input.count() < 2) continue;
      if (is_floating(input.scalar()) != floating) continue;
      // The code under test might not survive odd indices, and must not be blamed for that.
      if (!floating && question_.model.is_code_under_test()) continue;
      for (const std::uint64_t draw : {1, 2})
        trials.emplace_back([&, i, draw] { change_one(i, draw); });
    }
    run(trials);
    if (largest > 1) break;
  }
  return largest;
}

void Allowance::add_probes(const std::vector<std::size_t>& inputs, double delta, double step,
                           Trials& trials) {
  if (inputs.empty()) return;
  for (const std::size_t i : inputs) {
    step = std::max(step, 4 * format_of(probe_type(i)).unit_roundoff());
  }
  // Draw 0 moves all numbers alike. Both signs push a near-tie across its threshold.
  const bool one_number = inputs.size() == 1 && question_.inputs[inputs[0]].count() == 1;
  for (std::uint64_t draw = 0; draw < (one_number ? 1 : 4); ++draw) {
    for (const double sign : {1, -1}) {
      trials.emplace_back([=, this] {
        Tensors moved = question_.inputs;
        for (const std::size_t i : inputs) {
          const std::uint64_t key = draw == 0 ? 0 : scramble(draw << 32 | i);
          moved[i] = perturbed(question_.inputs[i], sign * step, key, probe_type(i));
        }
        if (const Tensor result = evaluate(moved, Arithmetic::best))
          raise(bound_.own, result, unperturbed_, delta / step);
      });
    }
  }
}

void Allowance::add_sensitivity() {
  const Tensor& want = question_.want(output_);
  bound_.own = zeros(want.arena(), want.count());
  unperturbed_ =
      question_.model.is_code_under_test() ? evaluate(question_.inputs, Arithmetic::best) : want;
  if (!unperturbed_) return;
  const double single_delta = delta();
  fan_in_ = fan_in();
  const auto stretched = [](double by) {
    return std::max(by, std::min(kChosenStretch * by, 0.06));
  };
  const Inputs inputs = floating_inputs(question_);
  Trials trials;
  add_probes(inputs.drawn, delta(), delta(), trials);
  add_probes(inputs.chosen, delta(), stretched(delta()), trials);
  // A scalar meets one rounding in each use, however long the sum.
  add_probes(inputs.scalars, single_delta, stretched(single_delta), trials);
  run(trials);
}

bool Allowance::want_is_noisy() const { return !question_.model.supports(native()); }

const Tensor& Allowance::reference_noise() {
  if (noise_) return *noise_;
  const Tensor& want = question_.want(output_);
  if (question_.model.is_code_under_test()) return noise_.emplace();
  noise_ = zeros(want.arena(), want.count());
  Trials trials;
  for (const Arithmetic arithmetic :
       {native(), Arithmetic::upward, Arithmetic::downward, Arithmetic::wider}) {
    if (!question_.model.supports(arithmetic)) continue;
    trials.emplace_back([&, arithmetic] {
      if (const Tensor result = evaluate(question_.inputs, arithmetic))
        raise(*noise_, result, want, 1);
    });
  }
  run(trials);
  return *noise_;
}

void Allowance::add_rounding() {
  if (!reference_noise()) return;
  const Tensor& want = question_.want(output_);
  const Tensor rounding = zeros(want.arena(), want.count());
  const bool is_directed = question_.model.supports(Arithmetic::upward);
  raise_to_distance(rounding, reference_noise(), rounding, is_directed ? 1 : kTemplateNoiseFactor);
  // Rounding a long sum one way gives its worst case, so that much needs no margin.
  if (is_directed) magnify_excess(rounding, want, fan_in_ * unit_roundoff_, kDirectedNoiseFactor);
  // One sample of a rounding error may be small by chance, so nearby inputs give two more.
  const Inputs inputs = floating_inputs(question_);
  const Arithmetic other =
      question_.model.supports(Arithmetic::wider) ? Arithmetic::wider : native();
  const auto sample = [&](std::uint64_t draw) {
    Tensors jittered = question_.inputs;
    for (const auto& arrays : {inputs.drawn, inputs.chosen}) {
      for (const std::size_t i : arrays) {
        jittered[i] = perturbed(question_.inputs[i], kJitter, scramble(draw << 48 | i),
                                native() == Arithmetic::in_float ? Scalar::f32 : Scalar::f64);
      }
    }
    const Tensor one_way = evaluate(jittered, other);
    const Tensor best = evaluate(jittered, Arithmetic::best);
    if (one_way && best) raise(rounding, one_way, best, kTemplateNoiseFactor);
  };
  if (question_.model.supports(other)) run({[&] { sample(1); }, [&] { sample(2); }});
  add_to(bound_.own, rounding);
}

}  // namespace sil::verdict
