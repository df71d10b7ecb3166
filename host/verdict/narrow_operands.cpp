#include "host/verdict/narrow_operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/numbers/number_types.h"
#include "host/verdict/compare.h"
#include "host/verdict/elementwise.h"

namespace sil::verdict {
namespace {

struct NarrowType {
  const char* names;
  const char* key;
  int bits;
  // Tensor cores cut the bits of a float off, unless the code rounds it first.
  bool truncates = false;
};

constexpr std::array<NarrowType, 4> kNarrowTypes = {{{"float", "float", 24},
                                                     {"half or tf32", "tf32", 11},
                                                     {"tf32", "tf32", 11, true},
                                                     {"bfloat16", "bfloat16", 8}}};

// With fewer numbers, the errors might fit by chance.
constexpr std::size_t kFewestForOperands = 16;
constexpr double kCloserBy = 8;
constexpr std::size_t kSampledForSteps = 4096;
// A small case is run again until so many signs of errors have been compared.
constexpr std::size_t kSignsForSteps = 48;
// In roundoffs. With less, a sum rounds much as it did.
constexpr int kLongestShake = 24;
// Sizes of errors, in roundoffs of the output.
constexpr double kErrorOfFewSteps = 2;
constexpr double kErrorOfSums = 64;

Tensors rounded_to(const NarrowType& type, const Question& question) {
  const std::uint64_t last_bit = std::uint64_t{1} << (53 - type.bits);
  const auto round = [&](double number) {
    const auto bits = std::bit_cast<std::uint64_t>(number) + (type.truncates ? 0 : last_bit / 2);
    return std::isfinite(number) ? std::bit_cast<double>(bits & ~(last_bit - 1)) : number;
  };
  Tensors inputs = question.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const suite::Role role = question.test.arguments[i].role;
    if (role == suite::Role::in && is_floating(inputs[i].scalar()))
      inputs[i] = computed(round, inputs[i]);
  }
  return inputs;
}

// Each number of the floating-point input arrays is moved up or down by some of these roundoffs.
Tensors shaken(const Question& question, double roundoff, std::uint64_t round) {
  Tensors inputs = question.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const suite::Role role = question.test.arguments[i].role;
    if ((role != suite::Role::in && role != suite::Role::inout) || !is_floating(inputs[i].scalar()))
      continue;
    const Tensor moved = inputs[i].copy_as(Scalar::f64);
    for (std::size_t at = 0; at < moved.count(); ++at) {
      const std::uint64_t draw = scramble((at * inputs.size() + i) * kSignsForSteps + round);
      const double steps = static_cast<double>(draw % (2 * kLongestShake + 1)) - kLongestShake;
      doubles_of(moved)[at] *= 1 + steps * roundoff;
    }
    inputs[i] = moved.copy_as(inputs[i].scalar());
  }
  return inputs;
}

// Whether the errors of `got` change their signs by chance when the inputs hardly change.
bool errs_by_chance(const Question& question, std::size_t output, const Tensor& got, Model& code) {
  const Tensor& want = question.want(output);
  const double roundoff = format_of(got.scalar()).unit_roundoff();
  std::size_t wrong = 0;
  std::size_t alike = 0;
  for (std::uint64_t round = 0; wrong < kSignsForSteps; ++round) {
    const Tensors inputs = shaken(question, roundoff, round);
    const Tensor other_want = question.evaluate(inputs, Arithmetic::best, output);
    const Tensor other_got =
        question.arranged(code.evaluate(question.planned, inputs, Arithmetic::best), output);
    if (!other_want || !other_got || other_want.count() != got.count() ||
        other_got.count() != got.count())
      return false;
    for_sample(got.count(), kSampledForSteps, [&](std::size_t i) {
      const double error = got.value(i) - want.value(i);
      if (!(std::fabs(error) > roundoff * std::fabs(want.value(i)))) return;
      ++wrong;
      alike += error * (other_got.value(i) - other_want.value(i)) > 0 ? 1 : 0;
    });
    if (wrong == 0) return false;
  }
  // By chance, half of them keep their sign.
  return 3 * alike <= 2 * wrong;
}

}  // namespace

std::optional<std::string> explain_by_narrow_operands(const Question& question, std::size_t output,
                                                      const Tensor& got) {
  if (question.model.is_code_under_test() || got.count() < kFewestForOperands ||
      is_narrower_than_float(got.scalar()))
    return std::nullopt;
  const Tensor& want = question.want(output);
  const Scale scale = scale_of(want);
  const double error = compare(got, want, scale, {}).relative_norm;
  for (const NarrowType& type : kNarrowTypes) {
    const double roundoff = std::ldexp(1.0, -type.bits);
    if (!(error > roundoff / 64 && error < roundoff * 8)) continue;
    const Tensor result = question.evaluate(rounded_to(type, question), Arithmetic::best, output);
    if (!result || !(kCloserBy * compare(got, result, scale, {}).relative_norm < error)) continue;
    return fmt::format(
        "The reference gives these values once its inputs are rounded to {}. If the code is meant "
        "to round them, declare precision = \"{}\".",
        type.names, type.key);
  }
  return std::nullopt;
}

std::optional<std::string> explain_by_narrow_steps(const Question& question, std::size_t output,
                                                   const Tensor& got, Model& code) {
  const bool is_half = got.scalar() == Scalar::f16;
  if ((!is_half && got.scalar() != Scalar::bf16) || question.model.is_code_under_test())
    return std::nullopt;
  const auto declares = [&](suite::Precision precision) {
    return std::ranges::count(question.test.precision, precision) > 0;
  };
  const Tensor& want = question.want(output);
  const double error = compare(got, want, scale_of(want), {}).relative_norm /
                       format_of(got.scalar()).unit_roundoff();
  const bool is_of_sums = error >= kErrorOfFewSteps;
  using enum suite::Precision;
  if (!(error < kErrorOfSums) || declares(is_half ? half_sums : bfloat16_sums) ||
      (!is_of_sums && declares(is_half ? half : bfloat16)) ||
      !errs_by_chance(question, output, got, code))
    return std::nullopt;
  return fmt::format(
      "The errors are those of {1} more roundings to {0}. If the code is meant to keep {2} in that "
      "type, declare precision = \"{0}{3}\".",
      is_half ? "half" : "bfloat16", is_of_sums ? "many" : "a few",
      is_of_sums ? "its sums" : "intermediate results", is_of_sums ? "-sums" : "");
}

}  // namespace sil::verdict
