#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/tensor/tensor.h"

namespace sil::verdict {

struct PoisonedOutput {
  const Tensor& tensor;
  std::uint8_t poison;
};

struct Unwritten {
  std::size_t count = 0;
  // The first of them.
  std::vector<std::size_t> indices;
};

// The numbers that still hold their poison after two runs with different poisons. No result can be
// taken for one, since it would have to differ between the runs in just this way.
Unwritten find_unwritten(const PoisonedOutput& first, const PoisonedOutput& second,
                         std::size_t most_indices);

}  // namespace sil::verdict
