#include "host/guide/placing.h"

#include <algorithm>
#include <cmath>

#include "common/numbers/number_types.h"
#include "host/plan/plan.h"
#include "host/plan/sources.h"
#include "host/vectors/number.h"

namespace sil::guide {
namespace {

using plan::Variation;

Real real_of(const Number& number) {
  return std::visit([](auto each) { return static_cast<Real>(each); }, number);
}

bool places_one(const Variation& variation) {
  return variation.kind == Variation::Kind::placed && variation.values.size() == 2;
}

}  // namespace

Placing::Placing(const suite::Test& test, std::uint64_t seed, const plan::Case& start)
    : test_(test), seed_(seed) {
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Argument& declared = test.arguments[i];
    const Scalar scalar = declared.type.scalar;
    const plan::Argument& array = start.arguments[i];
    if (!array.source || array.elements == 0) continue;
    Array free{array.elements * declared.type.lanes};
    if (plan::takes_default(declared) && is_floating(scalar)) {
      free.highest = format_of(scalar).largest;
      free.lowest = -free.highest;
    } else if (plan::takes_default(declared)) {
      free.lowest = static_cast<Real>(vectors::limits_of(scalar).lowest);
      free.highest = static_cast<Real>(vectors::limits_of(scalar).highest);
    } else if (const auto* stated = std::get_if<vectors::Uniform>(&array.source->distribution)) {
      free.lowest = real_of(stated->lo);
      free.highest = real_of(stated->hi);
      // Floats stay within the ends even when they are rounded, and never reach the upper one.
      if (is_floating(scalar)) {
        const double lo = vectors::as_double(stated->lo);
        if (vectors::rounded(lo, scalar) < lo) free.lowest += format_of(scalar).spacing(lo);
        free.highest -= format_of(scalar).spacing(vectors::as_double(stated->hi));
      }
    } else {
      continue;
    }
    if (free.lowest < free.highest) arrays_.emplace(i, free);
  }
}

std::vector<std::size_t> Placing::arguments() const {
  std::vector<std::size_t> arguments;
  arguments.reserve(arrays_.size());
  for (const auto& [argument, array] : arrays_) arguments.push_back(argument);
  return arguments;
}

Real Placing::allowed(std::size_t argument, Real value) const {
  const Array& array = arrays_.at(argument);
  const Real within = std::clamp(std::isnan(value) ? 0 : value, array.lowest, array.highest);
  return is_whole(argument)
             ? std::round(within)
             : vectors::rounded(static_cast<double>(within), test_.arguments[argument].type.scalar);
}

std::optional<plan::Case> Placing::with(const plan::Case& original,
                                        const Placement& placement) const {
  const std::size_t argument = placement.argument;
  const bool is_finite = std::isfinite(placement.value);
  if (!is_finite && is_whole(argument)) return std::nullopt;
  const Real value = is_finite ? allowed(argument, placement.value) : placement.value;
  Variation placed{Variation::Kind::placed,
                   argument,
                   {is_whole(argument) ? vectors::number_of(static_cast<vectors::Whole>(value))
                                       : Number(static_cast<double>(value))}};
  if (placement.count > 0) placed.values.emplace_back(static_cast<std::int64_t>(placement.first));
  if (placement.count > 1) placed.values.emplace_back(static_cast<std::int64_t>(placement.count));

  plan::Variations variations = original.coordinates.variations;
  std::erase_if(variations, [&](const Variation& old) {
    return old.kind == placed.kind && old.argument == argument &&
           (placement.count == 0 || std::equal(old.values.begin() + 1, old.values.end(),
                                               placed.values.begin() + 1, placed.values.end()));
  });
  variations.push_back(std::move(placed));
  return plan::with_inputs(test_, seed_, original, std::move(variations));
}

std::optional<plan::Case> Placing::spread(const plan::Case& original) const {
  plan::Variations variations = original.coordinates.variations;
  for (Variation& variation : variations) {
    if (!places_one(variation)) continue;
    const std::uint64_t count = count_of(*variation.argument);
    if (count < 2 || !may_fill(*variation.argument)) continue;
    variation.values[1] = static_cast<std::int64_t>(count / 4);
    variation.values.emplace_back(static_cast<std::int64_t>(count / 2 + 1));
  }
  if (variations == original.coordinates.variations) return std::nullopt;
  return plan::with_inputs(test_, seed_, original, std::move(variations));
}

std::optional<std::uint64_t> Placing::last_index_in(const plan::Case& planned) {
  const plan::Variations& variations = planned.coordinates.variations;
  if (variations.empty() || !places_one(variations.back())) return std::nullopt;
  return static_cast<std::uint64_t>(real_of(variations.back().values[1]));
}

}  // namespace sil::guide
