#include "host/verdict/output_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "host/verdict/elementwise.h"
#include "host/verdict/narrow_operands.h"

namespace sil::verdict {
namespace {

bool limits_elements(const suite::Tolerance& tolerance) {
  return tolerance.exact || tolerance.abs || tolerance.rel || tolerance.ulp;
}

// Stands for "any finite error" where only the whole array is bounded.
constexpr double kUnbounded = 1e300;

// A mistake that a comparison of the whole array found.
void fail_whole(Ruling& ruling, const std::string& name, std::optional<std::uint32_t> step,
                double ratio, const std::string& message) {
  ruling.result.ratio = std::max(ruling.result.ratio, ratio);
  if (ratio <= 1 || (ruling.mismatch && ruling.mismatch->step <= step)) return;
  ruling.mismatch =
      Finding{.kind = FindingKind::mismatch,
              .message = step ? fmt::format("at step {}, {}", *step, message) : message,
              .argument = name,
              .step = step};
  if (ruling.result.worst && !step) ruling.mismatch->elements = {*ruling.result.worst};
}

double over(double value, double limit) { return value == 0 ? 0 : value / limit; }

}  // namespace

OutputJudge::OutputJudge(const Question& question, std::size_t output)
    : question_(question),
      output_(output),
      argument_(question.test.arguments[output]),
      indexing_(question.test, question.planned, output, question.arrangement.places(output)),
      want_(question.want(output)) {
  const bool is_derived = !argument_.tolerance && is_floating(argument_.type.scalar);
  if (!is_derived && want_.scalar() != argument_.type.scalar) {
    want_ = want_.copy_as(argument_.type.scalar);
  }
  scale_ = scale_of(want_);
  if (is_derived) allowance_.emplace(question, output, scale_);
  if (const auto& tolerance = argument_.tolerance) {
    stated_ = {limits_elements(*tolerance) ? tolerance->abs.value_or(0) : kUnbounded,
               tolerance->rel.value_or(0), tolerance->ulp.value_or(0)};
  }
}

bool OutputJudge::is_exact() const {
  if (allowance_) return false;
  return stated_.absolute == 0 && stated_.relative == 0 && stated_.ulps == 0;
}

Ruling OutputJudge::judge(const Tensor& got) {
  Ruling ruling = allowance_ ? judge_derived(got) : judge_stated(got);
  if (got.count() == 0) ruling.vacuous_because = fmt::format("{} is empty", argument_.name);
  if (!ruling.mismatch && !is_exact() && is_mostly_nan_by_accident()) {
    ruling.vacuous_because =
        fmt::format("the reference gives NaN for {} of {}; name `inputs` that lie in its domain",
                    scale_.nans == want_.count() ? "all" : "most", argument_.name);
    ruling.is_unsettled = true;
  }
  return ruling;
}

double OutputJudge::measure_resolution() {
  if (allowance_) allowance_->widen_fully();
  if (is_exact()) return 0;
  if (bound().absolute == kUnbounded) return argument_.tolerance->l2.value_or(0);
  return resolution_of(want_, bound(), argument_.type.scalar);
}

double OutputJudge::measure_terms() {
  allowance_->widen_fully();
  return allowance_->prober().fan_in();
}

bool OutputJudge::is_mostly_nan_by_accident() const {
  // A root or a logarithm gives NaN for half of any numbers around 0, and is checked by the rest.
  if (want_.count() == 0 || 5 * scale_.nans <= 3 * want_.count() || argument_.expected)
    return false;
  return std::none_of(question_.inputs.begin(), question_.inputs.end(),
                      [](const Tensor& input) { return input && scale_of(input).nans > 0; });
}

Ruling OutputJudge::ruling_from(const Comparison& comparison, const Tensor& got,
                                const Tensor& want) const {
  Ruling ruling;
  ruling.result.name = argument_.name;
  ruling.result.method = allowance_ ? "derived" : is_exact() ? "exact" : "stated";
  const bool names_step = comparison.failures > 0 && question_.planned.steps.is_declared();
  const Comparison shown = names_step ? of_first_wrong_step(got, want) : comparison;
  std::vector<Element> elements;
  elements.reserve(shown.worst.size());
  for (const Miss& miss : shown.worst) {
    elements.push_back({indexing_.index_of(miss.index), got.number(miss.index),
                        want.number(miss.index), miss.allowance});
  }
  if (elements.empty()) return ruling;
  const Miss& overall = comparison.worst.front();
  ruling.result.worst = {indexing_.index_of(overall.index), got.number(overall.index),
                         want.number(overall.index), overall.allowance};
  ruling.result.ratio = overall.ratio;
  if (comparison.failures == 0) return ruling;

  const Miss& worst = shown.worst.front();
  std::string message =
      fmt::format("{} is {}, not {}", indexing_.text_of(worst.index),
                  text_of(elements[0].got, got.scalar()), text_of(elements[0].want, got.scalar()));
  if (std::isfinite(worst.ratio))
    message += fmt::format(", {:.3g} times its allowance off", worst.ratio);
  if (got.count() > 1) {
    message += fmt::format("; {} of {} elements {} wrong", comparison.failures, got.count(),
                           comparison.failures == 1 ? "is" : "are");
  }
  if (names_step)
    message +=
        fmt::format(" in the {} steps, and none before this one", question_.planned.steps.count());
  ruling.mismatch = Finding{.kind = FindingKind::mismatch,
                            .message = message,
                            .argument = argument_.name,
                            .step = indexing_.step_of(worst.index),
                            .elements = elements};
  return ruling;
}

Comparison OutputJudge::of_first_wrong_step(const Tensor& got, const Tensor& want) const {
  const auto [first, end] = indexing_.step_around(failing_indices(got, want, bound(), 1).at(0));
  Bound of_step = bound();
  if (of_step.own) of_step.own = of_step.own.slice(first, end - first);
  Comparison comparison =
      compare(got.slice(first, end - first), want.slice(first, end - first), scale_, of_step);
  for (Miss& miss : comparison.worst) miss.index += first;
  return comparison;
}

// An array that is meant to come back unchanged is another matter.
bool OutputJudge::update_is_below_allowance() const {
  const Tensor& before = question_.inputs[output_];
  return before && before.count() == want_.count() &&
         failing_indices(before, want_, bound(), 1).empty() &&
         !failing_indices(before, want_, {}, 1).empty() && !argument_.expected;
}

Ruling OutputJudge::judge_derived(const Tensor& got) {
  Comparison comparison = compare(got, want_, scale_, allowance_->bound());
  has_failed_ = has_failed_ || comparison.failures > 0;
  while (!allowance_->is_settled_by(comparison) && allowance_->widen(comparison)) {
    comparison = compare(got, want_, scale_, allowance_->bound());
    has_failed_ = has_failed_ || comparison.failures > 0;
  }
  if (comparison.failures > 0 && allowance_->allow_drift(got))
    comparison = compare(got, want_, scale_, allowance_->bound());
  allowance_->note_outcome(comparison.failures == 0);
  Ruling ruling = ruling_from(comparison, got, want_);
  ruling.result.resolution = allowance_->is_full() ? measure_resolution() : NAN;
  if (ruling.mismatch) {
    add_hints(got, comparison.worst[0].index, *ruling.mismatch);
    return ruling;
  }
  ruling.is_unsettled = has_failed_ && allowance_->is_vacuous();
  if (comparison.nonzero == 0) {
    ruling.vacuous_because = fmt::format(
        "{} should be all zeros, which code that does nothing gives too; use other `inputs`",
        argument_.name);
  } else if (comparison.telling == 0 || ruling.is_unsettled) {
    ruling.vacuous_because =
        fmt::format("the allowance of {} is {:.2g} times its values, so wrong ones would pass too",
                    argument_.name, resolution_of(want_, bound(), argument_.type.scalar));
  } else if (update_is_below_allowance()) {
    ruling.vacuous_because = fmt::format(
        "{} changes by less than its allowance, so code that does nothing would pass too",
        argument_.name);
  }
  return ruling;
}

void OutputJudge::add_hints(const Tensor& got, std::size_t worst, Finding& mismatch) const {
  if (std::isfinite(got.value(worst))) {
    if (auto hint = explain_by_narrow_operands(question_, output_, got))
      mismatch.hints.push_back(*std::move(hint));
    return;
  }
  if (!std::isfinite(want_.value(worst))) return;
  if (const Tensor native = native_want(); native && !std::isfinite(native.value(worst))) {
    mismatch.hints.emplace_back(
        "The reference overflows too when it is computed in this precision. If such inputs can't "
        "occur, name the real ones under `inputs`.");
  }
}

Ruling OutputJudge::apply_stated(const Tensor& got, const Tensor& want) const {
  const Comparison comparison = compare(got, want, scale_, stated_);
  Ruling ruling = ruling_from(comparison, got, want);
  if (is_exact()) return ruling;
  const suite::Tolerance& tolerance = *argument_.tolerance;
  const auto count = static_cast<double>(std::max<std::size_t>(got.count(), 1));
  bool zeros_pass = comparison.telling == 0;
  if (!limits_elements(tolerance) && ruling.result.worst) ruling.result.worst->allowance = INFINITY;
  if (tolerance.l2) zeros_pass = zeros_pass && *tolerance.l2 >= 1;
  if (tolerance.differing) {
    zeros_pass =
        zeros_pass && static_cast<double>(comparison.nonzero) / count <= *tolerance.differing;
  }
  if (!question_.planned.steps.is_declared())
    apply_to_whole(comparison, got.count(), std::nullopt, ruling);
  // Good steps must not make up for a bad one.
  const bool limits_steps =
      question_.planned.steps.is_declared() && (tolerance.l2 || tolerance.differing);
  for (std::size_t first = 0; limits_steps && first < got.count();) {
    const std::size_t length = indexing_.step_around(first).second - first;
    const Tensor wanted = want.slice(first, length);
    apply_to_whole(compare(got.slice(first, length), wanted, scale_of(wanted), stated_), length,
                   indexing_.step_of(first), ruling);
    first += length;
  }
  // Where zero is wanted, as of a residual, the tolerance is the point of the test.
  if (zeros_pass && comparison.nonzero > 0) {
    ruling.vacuous_because =
        fmt::format("the `tolerance` of {} is so wide that zeros would pass too", argument_.name);
  }
  return ruling;
}

void OutputJudge::apply_to_whole(const Comparison& comparison, std::size_t count,
                                 std::optional<std::uint32_t> step, Ruling& ruling) const {
  const suite::Tolerance& tolerance = *argument_.tolerance;
  if (tolerance.l2) {
    fail_whole(ruling, argument_.name, step, over(comparison.relative_norm, *tolerance.l2),
               fmt::format("{} is off by {:.3g} in the relative 2-norm; {:g} is allowed",
                           argument_.name, comparison.relative_norm, *tolerance.l2));
  }
  if (tolerance.differing) {
    const double share = static_cast<double>(comparison.unequal) /
                         static_cast<double>(std::max<std::size_t>(count, 1));
    fail_whole(ruling, argument_.name, step, over(share, *tolerance.differing),
               fmt::format("{} of the {} elements of {} differ; a share of {:g} may",
                           comparison.unequal, count, argument_.name, *tolerance.differing));
  }
}

Tensor OutputJudge::native_want() const {
  const bool has_doubles =
      std::any_of(question_.test.arguments.begin(), question_.test.arguments.end(),
                  [](const auto& argument) { return argument.type.scalar == Scalar::f64; });
  const Arithmetic native = has_doubles ? Arithmetic::in_double : Arithmetic::in_float;
  if (!question_.model.supports(native)) return {};
  const Tensor output = question_.evaluate(question_.inputs, native, output_);
  return output ? output.copy_as(argument_.type.scalar) : Tensor();
}

Ruling OutputJudge::judge_stated(const Tensor& got) {
  Ruling ruling = apply_stated(got, want_);
  if (ruling.mismatch && !argument_.tolerance) {
    if (!near_ties_) near_ties_.emplace(question_, output_, want_);
    want_ = near_ties_->nearest_to(got);
    ruling = apply_stated(got, want_);
  }
  // We chose T, not the user. What their reference gives in their own types is right too.
  if (const Tensor native = ruling.mismatch ? native_want() : Tensor()) {
    if (is_exact()) {
      for (const std::size_t i : failing_indices(got, native, {}, got.count())) {
        std::memcpy(native.at(i), want_.at(i), size_of(native.scalar()));
      }
    }
    if (Ruling second = apply_stated(got, native); !second.mismatch || is_exact()) {
      want_ = native;
      ruling = std::move(second);
    }
  }
  if (!stated_resolution_) stated_resolution_ = measure_resolution();
  ruling.result.resolution = *stated_resolution_;
  return ruling;
}

bool OutputJudge::disagree(const Tensor& a, const Tensor& b, double share) const {
  if (same_bits(a, b)) return false;
  if (bound().absolute == kUnbounded) {
    const double allowed = argument_.tolerance->l2.value_or(0);
    return compare(a, b, scale_, {}).relative_norm > share * allowed;
  }
  const Comparison between = compare(a, b, scale_, bound());
  return between.worst[0].ratio > share;
}

std::optional<std::string> OutputJudge::doubt_reference(const Tensor& got) {
  if (!allowance_ || got.count() == 0 || scale_.rms == 0) return std::nullopt;
  const Tensor& directed = allowance_->prober().directed_error();
  const Prober::Error& noise = allowance_->prober().error();
  const Tensor error = noise.in_other_precision
                           ? computed(std::minus<>(), noise.in_other_precision, want_)
                           : directed;
  if (!error) return std::nullopt;
  const double relative_noise = scale_of(error).rms / scale_.rms;
  const double distance = compare(got, want_, scale_, {}).relative_norm;
  const double noticeable = 64 * allowance_->grade().roundoff();
  if (relative_noise < noticeable) return std::nullopt;
  if (noise.want_is_noisy) {
    if (relative_noise < distance / 2 || distance < noticeable) return std::nullopt;
    return fmt::format(
        "The reference is inaccurate: its own rounding can move {} by {:.2g} of its size, which "
        "explains the {:.2g} between it and the code under test. Accumulate in double, or make it "
        "a template, for a sharper check.",
        argument_.name, relative_noise, distance);
  }
  if (relative_noise < 10 * distance) return std::nullopt;
  return fmt::format(
      "The reference is the inaccurate side in this precision: it is {:.2g} off in {}, the code "
      "under test {:.2g}. It was computed with more digits for the verdict.",
      relative_noise, argument_.name, distance);
}

}  // namespace sil::verdict
