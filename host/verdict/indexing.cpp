#include "host/verdict/indexing.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/numbers/number_types.h"

namespace sil::verdict {

Indexing::Indexing(const suite::Test& test, const plan::Case& planned, std::size_t argument,
                   Places places)
    : name_(test.arguments[argument].name),
      shape_(planned.arguments[argument].shape),
      stem_length_(test.declared[test.arguments[argument].declared].name.size()),
      stem_rank_(test.declared[test.arguments[argument].declared].rank),
      steps_(planned.steps),
      places_(std::move(places)) {
  if (const unsigned lanes = test.arguments[argument].type.lanes; lanes > 1)
    shape_.push_back(lanes);
}

std::optional<std::uint32_t> Indexing::step_of(std::size_t flat) const {
  return steps_.label(step_number_of(flat));
}

std::pair<std::size_t, std::size_t> Indexing::step_around(std::size_t flat) const {
  const auto first_from = [&](std::size_t place) -> std::size_t {
    return places_ ? std::lower_bound(places_->begin(), places_->end(), place) - places_->begin()
                   : place;
  };
  const std::size_t start = whole_place_of(flat) - place_of(flat);
  return {first_from(start), first_from(start + count_of(shape_))};
}

std::vector<std::uint64_t> Indexing::index_of(std::size_t flat) const {
  std::vector<std::uint64_t> index(shape_.size());
  for (std::size_t axis = shape_.size(), rest = place_of(flat); axis-- > 0; rest /= shape_[axis]) {
    index[axis] = rest % shape_[axis];
  }
  if (const auto step = step_of(flat)) index.insert(index.begin(), *step);
  return index;
}

std::string Indexing::text_of(std::size_t flat) const {
  const std::vector<std::uint64_t> index = index_of(flat);
  std::array<std::string, 2> parts = {name_.substr(0, stem_length_), name_.substr(stem_length_)};
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    parts.at(axis < stem_rank_ ? 0 : 1) +=
        fmt::format("[{}]", index[index.size() - shape_.size() + axis]);
  }
  return parts[0] + parts[1] + steps_.at(step_number_of(flat));
}

std::string text_of(const Number& number, Scalar scalar) {
  if (const auto* real = std::get_if<double>(&number)) {
    // A wanted value has more digits than the type, and a few of them help.
    constexpr int kFewestDigits = 5;
    return fmt::format("{:.{}g}", *real,
                       std::max(kFewestDigits, number_type(scalar).format.decimal_digits()));
  }
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

}  // namespace sil::verdict
