#include "host/verdict/grade.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace sil::verdict {
namespace {
using suite::Precision;
using suite::Role;

constexpr double kRoundoffs = 32;
constexpr double kLargestShare = 0.25;

bool is_coarse(Scalar scalar) { return is_floating(scalar) && scalar != Scalar::f64; }

}  // namespace

Grade::Grade(const suite::Test& test, std::size_t output, bool is_rounded_again) : test_(test) {
  bool has_coarse_array = false;
  bool has_double_array = false;
  bool has_coarse_scalar = false;
  bool is_all_coarse =
      test.arguments[output].type.scalar != Scalar::f64 || test.declares(Precision::single);
  for (const suite::Argument& argument : test.arguments) {
    const Scalar scalar = argument.type.scalar;
    if (argument.role == Role::scratch && is_coarse(scalar)) is_all_coarse = true;
    if (argument.role == Role::value && is_coarse(scalar)) has_coarse_scalar = true;
    if (is_input(argument.role) && is_floating(scalar))
      (is_coarse(scalar) ? has_coarse_array : has_double_array) = true;
  }
  // Code for arrays of doubles may well take a float, and widen it at once.
  has_coarse_scalars_ = is_all_coarse || has_coarse_array || !has_double_array;
  is_mixed_ = !is_all_coarse && (has_coarse_array || (has_coarse_scalar && has_coarse_scalars_));
  roundoff_ = is_all_coarse ? kFloatRoundoff : kDoubleRoundoff;
  const bool keeps_doubles = has_double_array && !test.declares(Precision::single);
  native_ = is_all_coarse && !keeps_doubles ? Arithmetic::in_float : Arithmetic::in_double;

  absolute_ = is_all_coarse || is_mixed_ ? FLT_MIN : DBL_MIN;
  if (test.declares(Precision::fast_math)) absolute_ += 0x1p-20;
  if (test.declares(Precision::tf32)) declared_ += 0x1p-9;
  if (test.declares(Precision::half_sums)) roundoff_of_sums_ = 0x1p-11;
  if (test.declares(Precision::bfloat16_sums)) roundoff_of_sums_ = 0x1p-8;
  const auto is_computed_in = [&](Scalar scalar) {
    return is_rounded_again && test.arguments[output].type.scalar == scalar;
  };
  if (test.declares(Precision::bfloat16) || test.declares(Precision::bfloat16_sums) ||
      is_computed_in(Scalar::bf16))
    declared_ += 0x1p-6;
  if (test.declares(Precision::half) || test.declares(Precision::half_sums) ||
      is_computed_in(Scalar::f16)) {
    declared_ += 0x1p-9;
    absolute_ += 0x1p-22;
  }
}

double Grade::roundoff_of(std::size_t input) const {
  const suite::Argument& argument = test_.arguments[input];
  if (test_.declares(Precision::single)) return kFloatRoundoff;
  const bool is_in_float =
      is_coarse(argument.type.scalar) && (argument.role != Role::value || has_coarse_scalars_);
  return is_in_float ? kFloatRoundoff : kDoubleRoundoff;
}

double Grade::of_operations(double roundoff) const { return kRoundoffs * roundoff + declared_; }

double Grade::of_order(double roundoff, double terms) const {
  if (terms <= 1) return 0;
  // The first is the worst case of any order, which equal terms come near.
  const double roundoffs = std::max(std::min(terms, kVeryLongSum) / 2, 2 * std::sqrt(terms));
  return std::min(kLargestShare, roundoff * roundoffs + roundoff_of_sums_ * std::sqrt(terms));
}

// The first few terms count for more. Fast algorithms, such as Winograd's, cancel more than the
// sums that they stand for.
double Grade::of_terms(double roundoff, double terms) const {
  const double root = std::sqrt(terms);
  const double roundoffs = std::min(64 * root - kRoundoffs, 128 + 16 * root);
  return std::min(kLargestShare, roundoff * roundoffs + declared_ + roundoff_of_sums_ * root);
}

}  // namespace sil::verdict
