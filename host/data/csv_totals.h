#pragma once

#include <string>

#include "host/data/csv_rows.h"

namespace sil::data {

// Refuses a column in which a row may be a total or another summary of the rest. A row's label is
// its first cell. Show it each row with a number, then call finish(). Both throw Unusable.
class TotalFinder {
 public:
  explicit TotalFinder(std::size_t column) : column_(column) {}

  void see(const Row& row, double number);
  void finish() const;

 private:
  std::size_t column_;
  std::size_t rows_ = 0;
  double sum_ = 0;
  // Counts the labels that start with a digit or are numbers, as indices, times and dates do.
  std::size_t numbered_rows_ = 0;
  // The first row whose label names a summary. It has no cells until there is one.
  Row first_summary_;
  Row first_;
  double first_number_ = 0;
  Row last_;
  bool last_sums_up_ = false;
};

}  // namespace sil::data
