#include "host/verdict/narrow_operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/numbers/number_types.h"
#include "host/verdict/compare.h"
#include "host/verdict/elementwise.h"
#include "host/verdict/second_rounding.h"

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
// In roundoffs of the output.
constexpr double kLargestErrorOfSums = 64;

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

std::optional<std::string> explain_by_narrow_sums(const Question& question, std::size_t output,
                                                  const Tensor& got, Model& code) {
  if (!may_be_rounded_again(question, output)) return std::nullopt;
  const bool is_half = got.scalar() == Scalar::f16;
  using enum suite::Precision;
  const double error = roundoffs_between(got, question.want(output));
  const bool is_of_sums = error >= kErrorOfFewRoundings;
  if (!(error < kLargestErrorOfSums) ||
      question.test.declares(is_half ? half_sums : bfloat16_sums) ||
      (!is_of_sums &&
       (question.test.declares(is_half ? half : bfloat16) || question.is_rounded_again(output))) ||
      !errs_by_chance(question, output, got, code))
    return std::nullopt;
  return fmt::format(
      "The errors are those of {1} more roundings to {0}. If the code is meant to keep {2} in that "
      "type, declare precision = \"{0}{3}\".",
      is_half ? "half" : "bfloat16", is_of_sums ? "many" : "a few",
      is_of_sums ? "its sums" : "products or partial sums", is_of_sums ? "-sums" : "");
}

}  // namespace sil::verdict
