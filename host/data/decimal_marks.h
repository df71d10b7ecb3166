#pragma once

#include <vector>

#include "host/data/csv_layout.h"
#include "host/data/csv_rows.h"

namespace sil::data {

// Settles whether "1.250" and "1,250" have a fraction. Cells of the same column that can be read in
// one way only decide that. Another column may hold lists, versions or dates, so it never makes
// thousands of a fraction; it can only raise a doubt, or confirm a decimal point.
//
// Show it all rows before asking for a number. Both functions throw Unusable.
class DecimalMarks {
 public:
  explicit DecimalMarks(const Layout& layout);

  void see(const Row& row);
  [[nodiscard]] long double number_at(const Row& row, std::size_t column) const;

 private:
  // What the cells that can be read in one way only have shown.
  struct Evidence {
    bool has_decimal_point = false;
    bool has_decimal_comma = false;
    // As in "1.250,5" or "1,250,000".
    bool has_groups = false;

    [[nodiscard]] bool shows(char mark) const {
      return mark == '.' ? has_decimal_point : has_decimal_comma;
    }
  };

  [[nodiscard]] bool is_fraction(char mark) const;

  Layout layout_;
  std::vector<Evidence> of_column_;
  Evidence of_file_;
};

}  // namespace sil::data
