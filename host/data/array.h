#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "common/numbers/axes.h"
#include "common/numbers/element_type.h"

namespace sil::data {

// What is wrong with some data, as the end of a sentence that names where they come from.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr std::uint64_t kLargestArray = std::uint64_t{4} << 30;
// Converting may widen the numbers, as it does from float to double for every expected array.
constexpr std::uint64_t kLargestConvertedArray = 2 * kLargestArray;

// Numbers from outside: from a file or from an interpreter.
struct Array {
  Scalar scalar = Scalar::f64;
  // Each element is a real and an imaginary part.
  bool is_complex = false;
  Shape shape;
  // Row-major and little-endian.
  std::string bytes;

  [[nodiscard]] std::size_t element_bytes() const { return size_of(scalar) * (is_complex ? 2 : 1); }
  [[nodiscard]] const std::byte* data() const {
    return reinterpret_cast<const std::byte*>(bytes.data());
  }
  std::byte* data() { return reinterpret_cast<std::byte*>(bytes.data()); }
  // What its shape calls for. Throws Unusable past kLargestArray.
  [[nodiscard]] std::size_t needed_bytes() const;
  // Makes row-major what was read as column-major.
  void transpose_from_column_major();
};

// With numbers of `type.scalar`, and with a shape that counts elements of `type`: the lanes of a
// vector type are the last axis of `array`. A type that `is_complex` takes real numbers too. Throws
// Unusable for a number that the type can't hold, and past kLargestConvertedArray.
Array as_elements(const Array& array, ElementType type, bool is_complex);

// Two shapes that are equal without them hold the same elements in the same order.
Shape without_ones(Shape shape);

// `given` with the rank of `whole`, if it is a leading box of that.
std::optional<Shape> leading_box(Shape given, const Shape& whole);

}  // namespace sil::data
