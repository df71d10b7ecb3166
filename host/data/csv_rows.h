#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sil::data {

constexpr std::size_t kMostCellsInRow = std::size_t{1} << 24;

struct Row {
  // The line on which the row ends.
  unsigned line = 0;
  // The spaces around each cell are removed.
  std::vector<std::string> cells;

  // Counts the cells up to the last one that is not empty.
  [[nodiscard]] std::size_t width() const;
};

// Visits the rows until `visit` returns false. Empty lines are left out, but a row of empty cells
// is not, because that is how missing values are written.
//
// A quote that is not closed would swallow the rows after it. The visits end there, and its line is
// returned. Throws Unusable for a row with more than kMostCellsInRow cells.
std::optional<unsigned> for_each_row(std::string_view text, char separator,
                                     const std::function<bool(const Row&)>& visit);

// The start of a cell in quotes, for a message.
std::string shown(std::string_view cell);

}  // namespace sil::data
