#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "host/verdict/compare.h"

// What the wrong elements of an output have in common, a sentence each. Nothing is said unless it
// is evident.
namespace sil::verdict {

// By where they lie: a tail past the last whole block, or one border. `wrong` are all of them, in
// order. `block` are the thread counts of a kernel's block, if there is one.
std::vector<std::string> patterns_of_place(const std::vector<std::size_t>& wrong,
                                           const std::vector<std::uint64_t>& shape,
                                           const std::vector<std::uint64_t>& block);

// By their values: transposed, shifted by one, a constant factor, or coarse rounding.
std::vector<std::string> patterns_of_value(const std::vector<std::size_t>& wrong,
                                           const std::vector<std::uint64_t>& shape,
                                           const Tensor& got, const Tensor& want);

}  // namespace sil::verdict
