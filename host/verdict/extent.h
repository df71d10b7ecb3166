#pragma once

#include <stdexcept>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/tensor/tensor.h"

namespace sil::verdict {

// An extent that one side's outputs give is not within its array.
struct BadExtent : std::runtime_error {
  BadExtent(const std::string& message, std::string array, std::uint32_t at)
      : std::runtime_error(message), argument(std::move(array)), step(at) {}

  std::string argument;
  std::uint32_t step;
};

// The leading box of an output that counts, in each step. Without an `extent` it is the size that
// its function has told, or else all of it.
using Extents = std::vector<Shape>;

bool has_extent(const suite::Declared& declared);

// As these outputs give them. Throws BadExtent.
Extents extents_of(const suite::Test& test, const plan::Case& planned,
                   const suite::Declared& declared, const Tensors& outputs);

// The positions of the numbers of one argument that lie within them, in order.
std::vector<std::size_t> places_within(const Extents& extents, const Shape& shape, unsigned lanes);

// `box` holds a leading box of an array of `shape`. The rest of `whole` becomes zero.
void place_box(const Tensor& box, const Shape& box_shape, const Tensor& whole, const Shape& shape);

// If what was given of an output, a leading box, does not hold all of its extent: why not.
std::optional<std::string> gap_in(const Shape& given, const Shape& extent, const std::string& name);

}  // namespace sil::verdict
