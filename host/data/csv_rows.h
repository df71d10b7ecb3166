#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sil::data {

struct Row {
  // Where it ends.
  unsigned line = 0;
  // Without the spaces around them.
  std::vector<std::string> cells;

  // Up to the last cell that is not empty.
  [[nodiscard]] std::size_t width() const;
};

// Visits the rows that have anything in them, until `visit` returns false.
void for_each_row(std::string_view text, char separator,
                  const std::function<bool(const Row&)>& visit);

}  // namespace sil::data
