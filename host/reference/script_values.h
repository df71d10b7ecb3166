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

// Takes it from the start of `text`. Throws data::Unusable.
data::Array read_array(std::string_view& text);

}  // namespace sil::reference
