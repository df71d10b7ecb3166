#pragma once

#include <string>

#include "host/data/array.h"
#include "host/tensor/tensor.h"

// Arrays as the scripts of servers/ take and give them: a line with the type, whether it is
// complex, the rank and the shape; and then the numbers, row-major.
namespace sil::reference {

// `shape` counts complex numbers as one. The numbers are converted to `scalar`.
void write_array(const Tensor& numbers, Scalar scalar, bool is_complex, const Shape& shape,
                 std::string& to);

// Python reads and writes an array of this size in our shared memory. A pipe is five times slower.
constexpr std::size_t kBytesWorthPlacing = std::size_t{128} << 10;

// "PATH:OFFSET".
std::string place_of(const Tensor& numbers);

// As write_array(), but the line starts with the numbers' place, and they don't follow. Returns
// what must be kept until the script has read them.
[[nodiscard]] Tensor point_to_array(const Tensor& numbers, Scalar scalar, bool is_complex,
                                    const Shape& shape, std::string& to);

// If the script has written a result to the place that it was offered, takes its word for that
// from the start of `text`.
bool take_placed(std::string_view& text);

// Takes it from the start of `text`. Throws data::Unusable.
data::Array read_array(std::string_view& text);

}  // namespace sil::reference
