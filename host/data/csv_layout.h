#pragma once

#include <optional>
#include <string_view>

namespace sil::data {

// Where the wanted numbers of a CSV file are.
struct Layout {
  char separator = ',';
  // The data start after this line.
  unsigned header_line = 0;
  std::size_t width = 0;
  // It is absent if all columns are wanted.
  std::optional<std::size_t> column;
};

// Finds the column with this name in the header, or without a name the whole table. Throws Unusable
// if there is none, or if the separator or the first row of data is in doubt.
Layout layout_of(std::string_view text, std::string_view name);

}  // namespace sil::data
