#include "host/verdict/second_rounding.h"

#include <cmath>

#include "common/numbers/number_types.h"
#include "host/verdict/compare.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/perturb.h"

namespace sil::verdict {
namespace {

constexpr std::size_t kFewestTermsOfSum = 8;
constexpr std::size_t kSampledForSides = 4096;
// In roundoffs. With less, a sum rounds much as it did.
constexpr int kLongestShake = 24;
// A small case is run again until so many numbers have been tried, or their sides are telling.
constexpr std::size_t kMostTried = 512;
constexpr std::size_t kTellingChanges = 8;
// By chance, one keeps its side for each that changes it. Rounded constants make that more.
constexpr std::size_t kMostKeptPerChange = 5;

// Each number of the floating-point input arrays is moved up or down by some of these roundoffs.
Tensors shaken(const Question& question, double roundoff, std::uint64_t round) {
  Tensors inputs = question.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const suite::Role role = question.test.arguments[i].role;
    if ((role != suite::Role::in && role != suite::Role::inout) || !is_floating(inputs[i].scalar()))
      continue;
    const Tensor moved = inputs[i].copy_as(Scalar::f64);
    for (std::size_t at = 0; at < moved.count(); ++at) {
      const std::uint64_t draw = scramble((at * inputs.size() + i) * kMostTried + round);
      const double steps = static_cast<double>(draw % (2 * kLongestShake + 1)) - kLongestShake;
      doubles_of(moved)[at] *= 1 + steps * roundoff;
    }
    inputs[i] = moved.copy_as(inputs[i].scalar());
  }
  return inputs;
}

// It is 0 where `got` is as near to the wanted number as its type allows, or is not finite.
Tensor excess_of(const Tensor& got, const Tensor& want) {
  return computed(
      [](double number, double wanted, double nearest) {
        const bool is_off = std::fabs(number - wanted) > std::fabs(nearest - wanted);
        return is_off && std::isfinite(number) ? number - wanted : 0;
      },
      got, want, want.copy_as(got.scalar()));
}

}  // namespace

bool may_be_rounded_again(const Question& question, std::size_t output) {
  const suite::Argument& argument = question.test.arguments[output];
  return (argument.type.scalar == Scalar::f16 || argument.type.scalar == Scalar::bf16) &&
         !argument.tolerance && !question.model.is_code_under_test();
}

double roundoffs_between(const Tensor& got, const Tensor& want) {
  return compare(got, want, scale_of(want), {}).relative_norm /
         format_of(got.scalar()).unit_roundoff();
}

bool is_mainly_a_sum(const Question& question, std::size_t output) {
  const Tensor& want = question.want(output);
  for (std::size_t i = 0; i < question.inputs.size(); ++i) {
    const Tensor& input = question.inputs[i];
    if (!is_input(question.test.arguments[i].role) || input.count() < kFewestTermsOfSum) continue;
    Tensors inputs = question.inputs;
    inputs[i] = with_one_changed(input, scramble(i));
    const Tensor result = question.evaluate(inputs, Arithmetic::best, output);
    if (!result || result.count() != want.count()) continue;
    // Outputs count by their share of the change, so those that a norm moves a little hardly do.
    double squares = 0;
    double fourth_powers = 0;
    for (std::size_t at = 0; at < want.count(); ++at) {
      const double change = finite_size(result.value(at) - want.value(at));
      squares += change * change;
      fourth_powers += change * change * change * change;
    }
    if (squares * squares * static_cast<double>(input.count()) >
        kFewestTermsOfSum * fourth_powers * static_cast<double>(want.count()))
      return true;
  }
  return false;
}

bool errs_by_chance(const Question& question, std::size_t output, const Tensor& got, Model& code) {
  const Tensor excess = excess_of(got, question.want(output));
  std::size_t tried = 0;
  std::size_t kept = 0;
  std::size_t changed = 0;
  for (std::uint64_t round = 0; tried < kMostTried && kept <= kMostKeptPerChange * kTellingChanges;
       ++round) {
    const Tensors inputs = shaken(question, format_of(got.scalar()).unit_roundoff(), round);
    const Tensor other_want = question.evaluate(inputs, Arithmetic::best, output);
    const Tensor other_got =
        question.arranged(code.evaluate(question.planned, inputs, Arithmetic::best), output);
    if (!other_want || !other_got || other_want.count() != got.count() ||
        other_got.count() != got.count())
      return false;
    const Tensor other_excess = excess_of(other_got, other_want);
    for_sample(got.count(), kSampledForSides, [&](std::size_t i) {
      const double product = excess.value(i) * other_excess.value(i);
      tried += excess.value(i) != 0 ? 1 : 0;
      kept += product > 0 ? 1 : 0;
      changed += product < 0 ? 1 : 0;
    });
    if (tried == 0) return false;
    if (changed >= kTellingChanges) return kept <= kMostKeptPerChange * changed;
  }
  return false;
}

}  // namespace sil::verdict
