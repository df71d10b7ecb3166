#include "host/verdict/arrangement.h"

#include <fmt/core.h>

#include "host/verdict/row_matching.h"

namespace sil::verdict {
namespace {

bool is_arranged(const suite::Declared& declared, const Tensor& output) {
  return declared.comparison || !output.box().empty();
}

}  // namespace

Tensor gathered(const Tensor& tensor, const Places& places) {
  if (!places) return tensor;
  Tensor part(tensor.arena(), tensor.scalar(), places->size());
  const std::size_t size = size_of(tensor.scalar());
  std::byte* const to = part.at(0);
  const std::byte* const from = tensor.at(0);
  for (std::size_t i = 0; i < places->size(); ++i)
    std::memcpy(to + i * size, from + (*places)[i] * size, size);
  return part;
}

Arrangement::Arrangement(const suite::Test& test, const plan::Case& planned, const Tensors& want)
    : test_(test), planned_(planned), want_(want) {
  want_.resize(test.arguments.size());
  for (std::size_t i = 0; i < want_.size(); ++i) {
    const std::size_t whole = test.arguments[i].declared;
    if (!want_[i] || !is_arranged(test.declared[whole], want[i])) continue;
    if (!extents_.contains(whole))
      extents_[whole] = extents_of(test, planned, test.declared[whole], want);
    places_[i] = places_of(extents_[whole], i);
    want_[i] = gathered(want[i], places_[i]);
  }
}

Places Arrangement::places(std::size_t output) const {
  const auto found = places_.find(output);
  return found == places_.end() ? nullptr : found->second;
}

Places Arrangement::places_of(const Extents& extents, std::size_t output) const {
  const suite::Argument& argument = test_.arguments[output];
  const Shape& shape = planned_.arguments[output].shape;
  if (!has_extent(test_.declared[argument.declared]) &&
      std::equal(extents[0].begin(), extents[0].end(), shape.begin()))
    return nullptr;
  return std::make_shared<const std::vector<std::size_t>>(
      places_within(extents, shape, argument.type.lanes));
}

Places Arrangement::places_in(const Tensors& outputs, std::size_t output) const {
  const suite::Declared& declared = test_.declared[test_.arguments[output].declared];
  return is_arranged(declared, outputs[output])
             ? places_of(extents_of(test_, planned_, declared, outputs), output)
             : nullptr;
}

Tensor Arrangement::arranged(const Tensors& outputs, std::size_t output) const {
  const std::size_t whole = test_.arguments[output].declared;
  const suite::Declared& declared = test_.declared[whole];
  if (!is_arranged(declared, outputs[output]) && !extents_.contains(whole)) return outputs[output];
  if (!want_[output]) return gathered(outputs[output], places_in(outputs, output));
  const Extents extents = extents_of(test_, planned_, declared, outputs);
  const Extents of_want =
      extents_.contains(whole) ? extents_.at(whole) : extents_of(test_, planned_, declared, want_);
  const auto [got, wanted] = std::mismatch(extents.begin(), extents.end(), of_want.begin());
  if (got != extents.end()) {
    const auto step = static_cast<std::uint32_t>(got - extents.begin());
    const std::string subject =
        has_extent(declared)
            ? fmt::format("the extent of {}{} is", declared.name, planned_.steps.at(step))
            : declared.name + " came back as";
    throw BadExtent(fmt::format("{} {}, not {}", subject, shape_text(*got), shape_text(*wanted)),
                    declared.name, step);
  }
  return declared.comparison && declared.comparison->any_order
             ? reordered(outputs, output, extents)
             : gathered(outputs[output], places(output));
}

// A struct's fields move together.
Tensor Arrangement::reordered(const Tensors& outputs, std::size_t output,
                              const Extents& extents) const {
  const suite::Declared& declared = test_.declared[test_.arguments[output].declared];
  Tensors fields;
  for (std::size_t i = declared.first; i < declared.first + declared.count; ++i) {
    fields.push_back(gathered(outputs[i], places(i)));
  }
  Tensor result(outputs[output].arena(), outputs[output].scalar(), want_[output].count());
  std::size_t before = 0;
  for (const Shape& extent : extents) {
    const std::size_t elements = count_of(extent);
    const auto of_step = [&](const Tensor& all, std::size_t argument) {
      const suite::Argument& field = test_.arguments[argument];
      const std::size_t numbers = std::max<std::size_t>(field.offsets.size(), 1) * field.type.lanes;
      return all.slice(before * numbers, elements * numbers);
    };
    std::vector<Columns> columns;
    for (std::size_t i = declared.first; i < declared.first + declared.count; ++i) {
      const auto& tolerance = test_.arguments[i].tolerance;
      const bool is_exact =
          !is_floating(test_.arguments[i].type.scalar) && (!tolerance || tolerance->exact);
      columns.push_back({of_step(fields[i - declared.first], i), of_step(want_[i], i), is_exact});
    }
    const std::size_t rows = elements == 0 ? 0 : extent[0];
    const std::vector<std::size_t> pairing = match_rows(columns, rows);
    const Tensor& from = columns[output - declared.first].got;
    const Tensor to = of_step(result, output);
    const std::size_t row_bytes = rows == 0 ? 0 : to.bytes().size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(to.at(0) + row * row_bytes, from.at(0) + pairing[row] * row_bytes, row_bytes);
    }
    before += elements;
  }
  return result;
}

}  // namespace sil::verdict
