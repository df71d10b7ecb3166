#include "host/verdict/indexing.h"

#include <fmt/core.h>

namespace sil::verdict {

Indexing::Indexing(const suite::Test& test, const plan::Case& planned, std::size_t argument)
    : name_(test.arguments[argument].name), shape_(planned.arguments[argument].shape) {
  if (const unsigned lanes = test.arguments[argument].type.lanes; lanes > 1)
    shape_.push_back(lanes);
}

std::vector<std::uint64_t> Indexing::index_of(std::size_t flat) const {
  std::vector<std::uint64_t> index(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0; flat /= shape_[axis]) {
    index[axis] = flat % shape_[axis];
  }
  return index;
}

std::string Indexing::text_of(std::size_t flat) const {
  std::string text = name_;
  for (const std::uint64_t position : index_of(flat)) text += fmt::format("[{}]", position);
  return text;
}

std::string text_of(const Number& number, Scalar scalar) {
  if (const auto* real = std::get_if<double>(&number)) {
    return fmt::format("{:.{}g}", *real, scalar == Scalar::f64 ? 17 : size_of(scalar) == 4 ? 9 : 5);
  }
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

}  // namespace sil::verdict
