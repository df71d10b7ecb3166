#include "host/data/array.h"

#include <fmt/core.h>

#include <cmath>

#include "common/numbers/number_types.h"
#include "host/vectors/number.h"

namespace sil::data {
namespace {

std::string place_of(std::size_t element, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
    index[axis] = element % shape[axis];
  }
  return shape.empty() ? "" : " at " + shape_text(index);
}

// Whether no number of the type `from` needs to be looked at.
bool is_always_in_range(Scalar from, Scalar to) {
  if (!is_floating(to)) return from == to && to != Scalar::boolean;
  if (is_floating(from)) return holds_all_of(to, from);
  return static_cast<double>(vectors::limits_of(from).highest) < format_of(to).largest;
}

void check_range(const Array& array, Scalar to) {
  if (is_always_in_range(array.scalar, to)) return;
  visit_scalar(array.scalar, [&]<class T>(std::type_identity<T>) {
    const std::size_t count = array.bytes.size() / sizeof(T);
    for (std::size_t i = 0; i < count; ++i) {
      T stored;
      std::memcpy(&stored, array.data() + i * sizeof(T), sizeof(T));
      Number number = static_cast<double>(stored);
      if constexpr (std::is_integral_v<T> || std::is_same_v<T, long double>) {
        const auto wide = static_cast<long double>(stored);
        if (wide == std::floor(wide) && wide >= -0x1p63L && wide < 0x1p64L) {
          number = vectors::number_of(static_cast<vectors::Whole>(wide));
        }
      }
      if (vectors::holds(to, number)) continue;
      throw Unusable(fmt::format("has {}{}, which {} cannot hold", vectors::text_of(number),
                                 place_of(i / (array.is_complex ? 2 : 1), array.shape),
                                 name_of(to)));
    }
  });
}

std::string with_zero_imaginary_parts(const std::string& reals, std::size_t size) {
  std::string pairs(2 * reals.size(), '\0');
  for (std::size_t at = 0; at < reals.size(); at += size) reals.copy(&pairs[2 * at], size, at);
  return pairs;
}

}  // namespace

std::size_t Array::needed_bytes() const {
  long double total = element_bytes();
  for (const std::uint64_t length : shape) total *= std::max<std::uint64_t>(length, 1);
  if (total > kLargestArray) {
    throw Unusable(
        fmt::format("is {}, which is more than {} GiB", shape_text(shape), kLargestArray >> 30));
  }
  return count_of(shape) * element_bytes();
}

void Array::transpose_from_column_major() {
  if (without_ones(shape).size() < 2) return;
  const std::string stored = bytes;
  copy_to_row_major(reinterpret_cast<const std::byte*>(stored.data()), data(), shape,
                    element_bytes());
}

Array as_elements(const Array& array, ElementType type, bool is_complex) {
  if (array.is_complex && (type.lanes != 2 || !is_floating(type.scalar))) {
    throw Unusable("is complex, but real numbers are needed");
  }
  Array elements{type.scalar, false, array.shape};
  if (!array.is_complex && !is_complex && type.lanes > 1) {
    if (array.shape.empty() || array.shape.back() != type.lanes) {
      throw Unusable(fmt::format("is {}, but its last axis must be the {} lanes of the type",
                                 shape_text(array.shape), type.lanes));
    }
    elements.shape.pop_back();
  }
  const std::size_t count = array.needed_bytes() / size_of(array.scalar);
  if (count * size_of(type.scalar) * (is_complex && !array.is_complex ? 2 : 1) >
      kLargestConvertedArray) {
    throw Unusable(fmt::format("is {}, which is more than {} GiB as {}", shape_text(array.shape),
                               kLargestConvertedArray >> 30, name_of(type.scalar)));
  }
  check_range(array, type.scalar);
  elements.bytes.resize(count * size_of(type.scalar));
  convert(array.scalar, array.data(), type.scalar, elements.data(), count);
  if (is_complex && !array.is_complex) {
    elements.bytes = with_zero_imaginary_parts(elements.bytes, size_of(type.scalar));
  }
  return elements;
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

std::optional<Shape> leading_box(Shape given, const Shape& whole) {
  if (count_of(given) == 0) return Shape(whole.size(), 0);
  if (given.size() > whole.size()) given = without_ones(given);
  given.resize(std::max(given.size(), whole.size()), 1);
  if (!std::equal(given.begin(), given.end(), whole.begin(), whole.end(), std::less_equal<>()))
    return std::nullopt;
  return given;
}

}  // namespace sil::data
