#include "host/verdict/narrow_operands.h"

#include <fmt/core.h>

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

// Rounding a few more times errs by an ulp or so, and as often up as down. Truncating does not.
std::optional<std::string> explain_by_narrow_steps(const Question& question, const Tensor& got,
                                                   const Tensor& want, double error) {
  const bool is_half = got.scalar() == Scalar::f16;
  if ((!is_half && got.scalar() != Scalar::bf16) || !question.test.precision.empty() ||
      !(error < 2 * format_of(got.scalar()).unit_roundoff()))
    return std::nullopt;
  int outward = 0;
  int sampled = 0;
  for_sample(got.count(), 1024, [&](std::size_t i) {
    outward += int{std::fabs(got.value(i)) > std::fabs(want.value(i))} -
               int{std::fabs(got.value(i)) < std::fabs(want.value(i))};
    ++sampled;
  });
  if (3 * std::abs(outward) > sampled) return std::nullopt;
  return fmt::format(
      "The errors are those of a few more roundings to {0}. If the code is meant to keep "
      "intermediate results in that type, declare precision = \"{0}\".",
      is_half ? "half" : "bfloat16");
}

}  // namespace

std::optional<std::string> explain_by_narrow_operands(const Question& question, std::size_t output,
                                                      const Tensor& got) {
  if (question.model.is_code_under_test() || got.count() < kFewestForOperands) return std::nullopt;
  const Tensor& want = question.want(output);
  const Scale scale = scale_of(want);
  const double error = compare(got, want, scale, {}).relative_norm;
  if (is_narrower_than_float(got.scalar()))
    return explain_by_narrow_steps(question, got, want, error);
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

}  // namespace sil::verdict
