#pragma once

#include <string_view>

#include "host/data/array.h"

namespace sil::data {

constexpr std::uint64_t kLargestCsvFile = std::uint64_t{1} << 30;

// The column with this name in the header, or without a name all of them, as a matrix. Throws
// Unusable for anything that could be read in two ways.
Array read_csv(std::string_view file, std::string_view column);

}  // namespace sil::data
