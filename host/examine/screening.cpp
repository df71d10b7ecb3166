#include "host/examine/screening.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "common/numbers/number_types.h"
#include "host/examine/inputs.h"
#include "host/plan/sources.h"
#include "host/target/errors.h"
#include "host/vectors/number.h"
#include "host/verdict/scale.h"

namespace sil::examine {
namespace {
using plan::Origin;
using reference::Omission;
using suite::Purpose;
using VariationKind = plan::Variation::Kind;

// What one execution on the target and one call of the reference may be expected to take together.
constexpr double kSecondsTowardsCorner = 0.25;
constexpr double kSecondsAtCorner = 1;
constexpr double kSecondsAtAllCorners = 3;

bool has_variation(const plan::Case& planned, std::initializer_list<VariationKind> kinds) {
  return std::ranges::any_of(planned.coordinates.variations, [&](const plan::Variation& each) {
    return std::ranges::count(kinds, each.kind) > 0;
  });
}

bool has_wide_integers(const plan::Case& planned) {
  return std::ranges::any_of(planned.coordinates.variations, &plan::Variation::widens_integers);
}

template <class Predicate>
bool any_number(const Tensors& tensors, bool floating, const Predicate& predicate) {
  return std::ranges::any_of(tensors, [&](const Tensor& tensor) {
    if (!tensor || is_floating(tensor.scalar()) != floating) return false;
    for (std::size_t i = 0; i < tensor.count(); ++i) {
      if (predicate(tensor, i)) return true;
    }
    return false;
  });
}

// An absolute tolerance was stated with smaller numbers in mind if it is within their rounding.
bool outgrows_tolerance(const suite::Test& test, const Tensors& outputs) {
  constexpr double kRoundings = 32;
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const auto& tolerance = test.arguments[i].tolerance;
    const Scalar scalar = test.arguments[i].type.scalar;
    if (is_floating(scalar) && tolerance && tolerance->abs && !tolerance->rel && !tolerance->ulp &&
        verdict::scale_of(outputs[i]).largest * kRoundings * format_of(scalar).unit_roundoff() >
            *tolerance->abs)
      return true;
  }
  return false;
}

// With the first default distribution in place of what the variations have made of it.
Tensors plain_inputs(const suite::Test& test, const plan::Case& varied, Tensors inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (plan::takes_default(test.arguments[i]))
      inputs[i] = draw_plain(test, varied, i, inputs[i].arena());
  }
  return inputs;
}

// Whether a reference gives other results once its integer arrays have 64 bits.
bool depends_on_width(const suite::Test& test, reference::Callee& reference,
                      const plan::Case& planned, const Tensors& inputs, const Tensors& outputs) {
  Tensors widened = inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Scalar scalar = test.arguments[i].type.scalar;
    if (suite::is_input(test.arguments[i].role) && !is_floating(scalar) &&
        scalar != Scalar::boolean && size_of(scalar) < 8)
      widened[i] = inputs[i].copy_as(Scalar::i64);
  }
  const auto others = reference.evaluate(planned, widened, verdict::Arithmetic::best);
  for (std::size_t i = 0; others && i < outputs.size(); ++i) {
    for (std::size_t at = 0; at < outputs[i].count(); ++at) {
      // NumPy computes with 16-bit integers in float, and with wider ones in double.
      const double slack = is_floating(outputs[i].scalar()) ? 1e-2 : 0;
      const double narrow = outputs[i].value(at);
      const double wide = (*others)[i].value(at);
      if (std::fabs(narrow - wide) > slack * (std::fabs(wide) + 1)) return true;
    }
  }
  return false;
}

}  // namespace

Screening::Outcome Screening::screen(const plan::Case& added) {
  if (added.is_near_corner() && !has_time_for(added)) return {Omission::too_slow};
  if (const reference::AddedCases* recorded = helpers_.recorded_additions()) {
    const auto known = recorded->find(added.id);
    if (known == recorded->end()) return {Omission::not_recorded};
    return known->second ? Outcome{known->second} : ask(added);
  }
  if (hangs_on_wide_integers_ && has_wide_integers(added)) return {Omission::unanswered};
  plan::Case hurried = added;
  if (slowest_reference_) hurried.patience = reference::probe_limit_for(*slowest_reference_);
  const auto start = std::chrono::steady_clock::now();
  try {
    Outcome outcome = ask(hurried);
    if (outcome.omission) return outcome;
    if (outcome.answer && added.is_varied() && !is_defined(added, outcome.inputs, *outcome.answer))
      return {Omission::undefined};
    return outcome;
  } catch (const target::TestStopped&) {
    const bool has_hung =
        std::chrono::steady_clock::now() - start >= reference::time_limit_for(test_, hurried);
    hangs_on_wide_integers_ |= has_hung && has_wide_integers(added);
    if (!has_hung || !added.is_near_corner()) return {Omission::unanswered};
    seconds_near_corners_ = kSecondsAtAllCorners;
    return {Omission::too_slow};
  }
}

void Screening::note_times(const plan::Case& planned, double on_target, double in_reference) {
  if (!planned.is_varied())
    slowest_reference_ = std::max(slowest_reference_.value_or(0), in_reference);
  if (planned.coordinates.range_values.size() < 2 || planned.is_varied()) return;
  if (planned.is_near_corner()) {
    seconds_near_corners_ += on_target + in_reference;
    // It tells more than all the small cases.
    std::erase_if(timed_, [&](const Timed& each) {
      return each.coordinates.combination == planned.coordinates.combination;
    });
  }
  timed_.push_back({planned.coordinates, planned.total_bytes, on_target + in_reference});
}

// Time is taken to grow with the product of the ranges. Each case that has run then gives an upper
// estimate, and the least of those is also the least disturbed.
bool Screening::has_time_for(const plan::Case& large) const {
  const auto growth = [](auto from, auto to) {
    return std::max(1.0, static_cast<double>(to) / std::max(1.0, static_cast<double>(from)));
  };
  double seconds = INFINITY;
  for (const Timed& each : timed_) {
    if (each.coordinates.combination != large.coordinates.combination) continue;
    double factor = 1;
    for (std::size_t i = 0; i < each.coordinates.range_values.size(); ++i)
      factor *= growth(each.coordinates.range_values[i], large.coordinates.range_values[i]);
    seconds =
        std::min(seconds, each.seconds * std::max(factor, growth(each.bytes, large.total_bytes)));
  }
  return seconds <=
         std::min({large.origin == Origin::corner ? kSecondsAtCorner : kSecondsTowardsCorner,
                   kSecondsAtAllCorners - seconds_near_corners_,
                   std::chrono::duration<double>(test_.timeout).count() / 4});
}

Screening::Outcome Screening::ask(const plan::Case& planned) const {
  bool is_undefined = false;
  Outcome outcome{.inputs = helpers_.inputs_of(planned, &is_undefined)};
  if (planned.is_varied() && test_.has(Purpose::prepare) &&
      (is_undefined || any_number(outcome.inputs, true, [](const Tensor& tensor, std::size_t i) {
         return std::isnan(tensor.value(i));
       })))
    return {Omission::undefined};
  if (reference::Callee* reference = helpers_.find(Purpose::reference)) {
    outcome.answer = reference->call(planned, outcome.inputs);
    static_cast<void>(helpers_.arrange(planned, outcome.answer->outputs));
  }
  return outcome;
}

bool Screening::is_defined(const plan::Case& varied, const Tensors& inputs,
                           const reference::Callee::Answer& answer) const {
  const bool has_infinities = any_number(inputs, true, [](const Tensor& tensor, std::size_t i) {
    return std::isinf(tensor.value(i));
  });
  // The search for branches may go as far as the type allows.
  const bool is_sought = has_variation(varied, {VariationKind::placed});
  if (answer.is_undefined || !has_numbers(varied, answer.outputs, has_infinities || is_sought) ||
      (is_sought && (outgrows_tolerance(test_, answer.outputs) ||
                     script_overflows(varied, inputs, answer.outputs))))
    return false;
  if (has_variation(varied, {VariationKind::masked, VariationKind::infinite}))
    return is_mask(varied, inputs, answer.outputs);
  if (has_wide_integers(varied))
    return !outgrows_tolerance(test_, answer.outputs) &&
           !script_overflows(varied, inputs, answer.outputs);
  // What overflows in the reference at the declared precision may do so in the code under test.
  reference::Callee& reference = *helpers_.find(Purpose::reference);
  const auto is_double = [](const auto& argument) { return argument.type.scalar == Scalar::f64; };
  if (!has_variation(varied, {VariationKind::negative, VariationKind::near, VariationKind::only,
                              VariationKind::scaled, VariationKind::placed}) ||
      std::ranges::any_of(test_.arguments, is_double) ||
      !reference.supports(verdict::Arithmetic::in_float))
    return true;
  const auto narrow = reference.evaluate(varied, inputs, verdict::Arithmetic::in_float);
  return !narrow || has_numbers(varied, *narrow, has_numbers(varied, answer.outputs, true));
}

// An infinity is the usual way to keep an element out of a maximum, a minimum or a softmax. It is
// no usual input of a function of single elements, for which (x + |x|) / 2 is as right as max(x,
// 0).
bool Screening::is_mask(const plan::Case& varied, const Tensors& inputs,
                        const Tensors& outputs) const {
  const auto unmasked =
      helpers_.find(Purpose::reference)
          ->evaluate(varied, plain_inputs(test_, varied, inputs), verdict::Arithmetic::best);
  for (std::size_t output = 0; unmasked && output < outputs.size(); ++output) {
    const Tensor& masked = outputs[output];
    for (std::size_t i = 0; i < masked.count(); ++i) {
      const auto is_infinite_there = [&](const Tensor& input) {
        return input.count() == masked.count() && std::isinf(input.value(i));
      };
      if (std::fabs(masked.value(i) - (*unmasked)[output].value(i)) > 0 &&
          std::ranges::none_of(inputs, is_infinite_there))
        return true;
    }
  }
  return false;
}

// A maximum that starts at -FLT_MAX and one that starts at -inf are both right, so the largest
// float does not count as finite. Code may likewise clamp a result that its type can't hold.
bool Screening::has_numbers(const plan::Case& varied, const Tensors& outputs,
                            bool must_be_finite) const try {
  const Tensors want = verdict::Arrangement(test_, varied, outputs).want();
  for (std::size_t output = 0; output < want.size(); ++output) {
    const Scalar scalar = test_.arguments[output].type.scalar;
    const auto is_no_number = [&](const Tensor& tensor, std::size_t i) {
      const double size = std::fabs(tensor.value(i));
      return std::isnan(size) || (must_be_finite && size >= FLT_MAX) ||
             (size < FLT_MAX && size > format_of(scalar).largest && !format_of(scalar).saturates);
    };
    if (is_floating(scalar) && any_number({want[output]}, true, is_no_number)) return false;
  }
  return true;
} catch (const verdict::BadExtent&) {
  return false;
}

bool Screening::script_overflows(const plan::Case& varied, const Tensors& inputs,
                                 const Tensors& outputs) const {
  using Language = suite::HostFunction::Language;
  const Language language = test_.helpers.at(Purpose::reference).language;
  // Its integers saturate. In bytes and samples that is what is meant, and in others an overflow.
  if (language == Language::octave) {
    return any_number(outputs, false, [](const Tensor& tensor, std::size_t i) {
      const vectors::Limits limits = vectors::limits_of(tensor.scalar());
      const auto value = vectors::as_whole(tensor.number(i));
      return size_of(tensor.scalar()) >= 4 &&
             (value == limits.highest || (value == limits.lowest && limits.lowest < 0));
    });
  }
  reference::Callee& reference = *helpers_.find(Purpose::reference);
  if (language != Language::python || !depends_on_width(test_, reference, varied, inputs, outputs))
    return false;
  // One that wraps on small numbers too, as a hash does, is meant to.
  const Tensors small = plain_inputs(test_, varied, inputs);
  const auto plain = reference.evaluate(varied, small, verdict::Arithmetic::best);
  return !plain || !depends_on_width(test_, reference, varied, small, *plain);
}

}  // namespace sil::examine
