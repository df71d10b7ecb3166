#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sil::init {

// One axis of an array, as MATLAB's generators know it.
struct GeneratedAxis {
  // 0 if it varies without a bound.
  std::int64_t length = 0;
  // `length` is then its bound.
  bool varies = true;

  auto operator<=>(const GeneratedAxis&) const = default;
};

// Empty if it is not known.
using GeneratedShape = std::vector<GeneratedAxis>;

}  // namespace sil::init
