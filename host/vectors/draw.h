#pragma once

#include <cstddef>
#include <span>

#include "common/numbers/element_type.h"
#include "host/vectors/source.h"

namespace sil::vectors {

// Fills `out`, which is aligned for the type's scalar, with the same bits on every machine and at
// any number of cores. The source's numbers must fit the type, as those of a planned case do.
void draw(const Source& source, ElementType type, std::span<std::byte> out);

}  // namespace sil::vectors
