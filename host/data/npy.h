#pragma once

#include <span>
#include <string_view>

#include "host/data/array.h"

// NumPy's format for one array.
namespace sil::data {

// The header of a file lies within this many bytes.
constexpr std::size_t kLongestNpyStart = 1 << 20;

// `field` names a field of a structured array, as "pose.x", or is empty. Throws Unusable.
Array read_npy(std::string_view file, std::string_view field = {});

// Whether `field` names an array in the file that begins with `start`. Throws Unusable.
bool npy_has(std::string_view start, std::string_view field);

// A type that NumPy lacks is saved as float if that holds it, and is otherwise Unusable.
std::string npy_of(Scalar scalar, bool is_complex, const Shape& shape,
                   std::span<const std::byte> numbers);

}  // namespace sil::data
