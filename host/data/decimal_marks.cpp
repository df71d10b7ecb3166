#include "host/data/decimal_marks.h"

#include <fmt/core.h>

#include "host/data/array.h"
#include "host/data/cell_number.h"

namespace sil::data {
namespace {

char other_than(char mark) { return mark == '.' ? ',' : '.'; }

}  // namespace

DecimalMarks::DecimalMarks(const Layout& layout) : layout_(layout), of_column_(layout.width) {}

void DecimalMarks::see(const Row& row) {
  for (std::size_t i = 0; i < layout_.width; ++i) {
    const std::string& cell = row.cells[i];
    if (cell.find_first_of(".,") == std::string::npos) continue;
    const bool by_point = number_in_cell(cell, '.').has_value();
    if (by_point == number_in_cell(cell, ',').has_value()) continue;
    for (Evidence* evidence : {&of_column_[i], &of_file_}) {
      (by_point ? evidence->has_decimal_point : evidence->has_decimal_comma) = true;
      evidence->has_groups |= cell.find(by_point ? ',' : '.') != std::string::npos;
    }
    const Evidence& wanted = layout_.column ? of_column_[*layout_.column] : of_file_;
    if (wanted.has_decimal_point && wanted.has_decimal_comma) {
      throw Unusable(fmt::format(
          "mixes decimal points and decimal commas, with {} on line {}; use only one of them",
          shown(cell), row.line));
    }
  }
}

// Says whether `mark` starts a fraction in a column whose own cells leave that open.
bool DecimalMarks::is_fraction(char mark) const {
  const bool is_confirmed = of_file_.shows(mark);
  const bool is_contradicted = of_file_.shows(other_than(mark));
  // All cells of a matrix are numbers, so none of them is a list or a version.
  if (!layout_.column && (is_confirmed || is_contradicted)) return is_confirmed;
  const char separator = layout_.width > 1 ? layout_.separator : '\t';
  if (mark == ',') return separator == ';' && !is_contradicted;
  if (separator == ';') return is_confirmed && !is_contradicted;
  // Between commas, "1,2" is a list in quotes. Only the likes of "1.250,5" raise a doubt there.
  return !is_contradicted || (!of_file_.has_groups && (separator == ',' || is_confirmed));
}

long double DecimalMarks::number_at(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells[column];
  const Evidence& own = !layout_.column && of_file_.has_groups ? of_file_ : of_column_[column];
  const bool is_settled = own.has_decimal_point || own.has_decimal_comma;
  const std::size_t mark_at = is_settled ? std::string::npos : cell.find_first_of(".,");
  const bool is_open = mark_at != std::string::npos;
  const char mark = is_open ? cell[mark_at] : own.has_decimal_comma ? ',' : '.';
  const std::optional<long double> number = number_in_cell(cell, mark);
  if (!number) {
    throw Unusable(
        fmt::format("has {} on line {}, which is not a number; write nan for a missing value",
                    shown(cell), row.line));
  }
  if (is_open && !is_fraction(mark)) {
    throw Unusable(
        fmt::format("has {} on line {}, where the mark may start a fraction or group thousands; "
                    "save it with decimal points, commas between cells and no groups",
                    shown(cell), row.line));
  }
  return *number;
}

}  // namespace sil::data
