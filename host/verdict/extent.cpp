#include "host/verdict/extent.h"

#include <fmt/core.h>

namespace sil::verdict {
namespace {

Number read_of(const suite::Comparison::Read& read, const suite::Test& test,
               const plan::Case& planned, const Tensors& outputs, std::size_t step) {
  const plan::Argument& array = planned.arguments[read.argument];
  const std::string& name = test.arguments[read.argument].name;
  if (!outputs[read.argument]) throw suite::Mistake(name + " has no wanted values");
  std::size_t place = step;
  for (std::size_t axis = 0; axis < read.index.size(); ++axis) {
    const std::int64_t index = read.index[axis].integer(planned.numbers);
    if (index < 0 || static_cast<std::uint64_t>(index) >= array.shape[axis]) {
      throw suite::Mistake(fmt::format("{} has no element {}", name, index));
    }
    place = place * array.shape[axis] + index;
  }
  return outputs[read.argument].number(place);
}

}  // namespace

bool has_extent(const suite::Declared& declared) {
  return declared.comparison && !declared.comparison->extent.empty();
}

Extents extents_of(const suite::Test& test, const plan::Case& planned,
                   const suite::Declared& declared, const Tensors& outputs) {
  Shape whole = planned.arguments[declared.first].shape;
  whole.resize(declared.rank);
  Extents extents(planned.steps.count(), whole);
  if (!has_extent(declared)) {
    const Shape& told = outputs[declared.first].box();
    if (!told.empty() && count_of(whole) > 0) extents[0] = told;
    return extents;
  }
  for (std::uint32_t step = 0; step < extents.size(); ++step) {
    const auto bad = [&](const std::string& cause) {
      const std::string when = planned.steps.at(step);
      return BadExtent(fmt::format("the extent of {}{} {}", declared.name, when, cause),
                       declared.name, step);
    };
    try {
      std::vector<Number> numbers = planned.numbers;
      for (const auto& read : declared.comparison->reads)
        numbers.push_back(read_of(read, test, planned, outputs, step));
      for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        const suite::Expression& expression = declared.comparison->extent[axis];
        const std::int64_t length = expression.integer(numbers);
        if (length < 0 || static_cast<std::uint64_t>(length) > whole[axis]) {
          throw bad(fmt::format("is {} along an axis of {}", length, whole[axis]));
        }
        extents[step][axis] = length;
      }
    } catch (const suite::Mistake& mistake) {
      throw bad(std::string("can't be computed: ") + mistake.what());
    }
  }
  return extents;
}

std::vector<std::size_t> places_within(const Extents& extents, const Shape& shape, unsigned lanes) {
  Shape numbers = shape;
  numbers.push_back(lanes);
  const Shape strides = strides_of(numbers, false);
  std::vector<std::size_t> places;
  for (std::size_t step = 0; step < extents.size(); ++step) {
    Shape box = numbers;
    std::copy(extents[step].begin(), extents[step].end(), box.begin());
    const std::size_t start = step * count_of(numbers);
    for_each_place(box, strides,
                   [&](std::uint64_t, std::uint64_t place) { places.push_back(start + place); });
  }
  return places;
}

void place_box(const Tensor& box, const Shape& box_shape, const Tensor& whole, const Shape& shape) {
  std::fill(whole.bytes().begin(), whole.bytes().end(), std::byte{0});
  if (box.count() == 0) return;
  const std::size_t size = box.bytes().size() / count_of(box_shape);
  for_each_place(box_shape, strides_of(shape, false), [&](std::uint64_t n, std::uint64_t place) {
    std::memcpy(whole.at(0) + place * size, box.at(0) + n * size, size);
  });
}

std::optional<std::string> gap_in(const Shape& given, const Shape& extent,
                                  const std::string& name) {
  if (count_of(extent) == 0 ||
      std::equal(extent.begin(), extent.end(), given.begin(), std::less_equal<>()))
    return std::nullopt;
  return fmt::format("gives only {} of {}, whose extent is {}", shape_text(given), name,
                     shape_text(extent));
}

}  // namespace sil::verdict
