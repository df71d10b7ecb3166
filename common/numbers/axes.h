#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace sil {

using Shape = std::vector<std::uint64_t>;

inline std::uint64_t count_of(std::span<const std::uint64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies<>());
}

// "[3][4]", or for no dimensions "one number".
inline std::string shape_text(std::span<const std::uint64_t> shape) {
  std::string text;
  for (const std::uint64_t length : shape) text += "[" + std::to_string(length) + "]";
  return shape.empty() ? "one number" : text;
}

// How many elements apart the neighbours along each axis lie.
inline Shape strides_of(std::span<const std::uint64_t> shape, bool column_major) {
  Shape strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = column_major ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

// Calls `visit(n, place)` for the n-th element of `box`, in row-major order. Its place is the sum
// of its indices times `strides`.
template <class Visit>
void for_each_place(std::span<const std::uint64_t> box, std::span<const std::uint64_t> strides,
                    const Visit& visit) {
  Shape index(box.size());
  const std::uint64_t count = count_of(box);
  for (std::uint64_t n = 0, place = 0; n < count; ++n) {
    visit(n, place);
    for (std::size_t axis = box.size(); axis-- > 0;) {
      place += strides[axis];
      if (++index[axis] < box[axis]) break;
      place -= strides[axis] * box[axis];
      index[axis] = 0;
    }
  }
}

// The two arrays must not overlap.
inline void copy_to_row_major(const std::byte* column_major, std::byte* row_major,
                              std::span<const std::uint64_t> shape, std::size_t element_bytes) {
  for_each_place(shape, strides_of(shape, true), [&](std::uint64_t n, std::uint64_t place) {
    std::memcpy(row_major + n * element_bytes, column_major + place * element_bytes, element_bytes);
  });
}

}  // namespace sil
