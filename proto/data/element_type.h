#pragma once

#include <algorithm>
#include <cstddef>

#include "proto/data/scalar.h"

namespace sil {

// What one element of an array is: `float` has one lane, `cuComplex` two, `uchar4` four.
struct ElementType {
  Scalar scalar = Scalar::f32;
  unsigned lanes = 1;

  [[nodiscard]] constexpr std::size_t bytes() const { return size_of(scalar) * lanes; }

  // As CUDA aligns its vector types.
  [[nodiscard]] constexpr std::size_t alignment() const {
    return lanes == 3 ? size_of(scalar) : std::min<std::size_t>(bytes(), 16);
  }

  bool operator==(const ElementType&) const = default;
};

}  // namespace sil
