#pragma once

#include <cstddef>
#include <span>

#include "host/vectors/source.h"
#include "proto/data/element_type.h"

namespace sil::vectors {

// Fills `out`, which is aligned for the type's scalar, with the same bits on every machine and at
// any number of cores. The source's numbers must fit the type, as those of a planned case do.
void draw(const Source& source, ElementType type, std::span<std::byte> out);

}  // namespace sil::vectors
