#pragma once

#include <string_view>

#include "host/data/array.h"

namespace sil::data {

// The samples as they are stored, without gamma: [h][w] if it is grey, else [h][w][channels]. A
// palette is looked up. Throws Unusable.
Array read_png(std::string_view file);

}  // namespace sil::data
