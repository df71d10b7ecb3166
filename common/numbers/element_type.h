#pragma once

#include <algorithm>
#include <cstddef>

#include "common/numbers/scalar.h"

namespace sil {

// What one element of an array is: `float` has one lane, `cuComplex` two, `uchar4` four. A struct
// as a whole has one for each of its bytes.
struct ElementType {
  Scalar scalar = Scalar::f32;
  unsigned lanes = 1;

  [[nodiscard]] constexpr std::size_t bytes() const { return size_of(scalar) * lanes; }

  // As CUDA aligns its vector types, and enough for a struct of this size.
  [[nodiscard]] constexpr std::size_t alignment() const {
    return std::min<std::size_t>(bytes() & -bytes(), 16);
  }

  bool operator==(const ElementType&) const = default;
};

}  // namespace sil
