#include "host/data/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/data/csv_layout.h"
#include "host/data/csv_rows.h"
#include "host/data/csv_totals.h"
#include "host/data/decimal_marks.h"

namespace sil::data {
namespace {

// Numbers are kept as doubles, until an integer needs more digits.
void append(Array& array, long double number) {
  const auto narrow = static_cast<double>(number);
  if (array.scalar == Scalar::f64 && narrow != number && !std::isnan(number)) {
    Array wide{Scalar::long_double, false, array.shape};
    const std::size_t count = array.bytes.size() / sizeof(double);
    wide.bytes.reserve(wide.needed_bytes());
    wide.bytes.resize(count * sizeof(long double));
    convert(array.scalar, array.data(), wide.scalar, wide.data(), count);
    array = std::move(wide);
  }
  if (array.scalar == Scalar::f64) {
    array.bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  } else {
    array.bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
}

// A spreadsheet saves an empty cell of a lone column as an empty line. Only a file that has one
// after every row, as from doubled line ends, is sure to lack no value.
class Spacing {
 public:
  void see(const Row& row) {
    const unsigned step = row.line - latest_;
    if (latest_ != 0 && step_ != 0 && step != step_) {
      throw Unusable(fmt::format(
          "has an empty line {} in its one column; remove it, or write nan for a missing value",
          (step > step_ ? row.line : latest_) - 1));
    }
    if (latest_ != 0) step_ = step;
    latest_ = row.line;
  }

 private:
  unsigned latest_ = 0;
  unsigned step_ = 0;
};

class Table {
 public:
  Table(std::string_view text, const Layout& layout)
      : text_(text), layout_(layout), marks_(layout) {}

  Array read() {
    Array array{Scalar::f64, false, {survey()}};
    if (array.shape[0] == 0)
      throw Unusable(fmt::format("has no numbers below line {}", layout_.header_line));
    if (!layout_.column) array.shape.push_back(layout_.width);
    array.bytes.reserve(array.needed_bytes());
    if (layout_.column) {
      read_column(*layout_.column, array);
    } else {
      read_matrix(array);
    }
    return array;
  }

 private:
  // Spreadsheets end a table with rows of empty cells.
  void each_row(const std::function<void(const Row&)>& visit) const {
    std::optional<unsigned> blank;
    const auto open_quote = for_each_row(text_, layout_.separator, [&](const Row& row) {
      if (row.line <= layout_.header_line) return true;
      if (row.width() == 0 && (layout_.width > 1 || row.cells.size() > 1)) {
        if (row.cells.size() >= layout_.width) blank = blank.value_or(row.line);
        return true;
      }
      if (blank && (!layout_.column ||
                    (*layout_.column < row.cells.size() && !row.cells[*layout_.column].empty()))) {
        throw Unusable(
            fmt::format("has only empty cells on line {}, which may be a spacer or missing values; "
                        "remove the line, or write nan for each value",
                        *blank));
      }
      visit(row);
      return true;
    });
    if (open_quote) {
      throw Unusable(fmt::format(
          "has a quote on line {} that is not closed at the end of a cell; close it or remove it",
          *open_quote));
    }
  }

  // Checks that the rows fit the layout, and returns how many of them have wanted cells.
  std::uint64_t survey() {
    std::uint64_t rows = 0;
    // A column may be shorter than its neighbours, but has no gaps.
    std::optional<unsigned> gap;
    Spacing spacing;
    each_row([&](const Row& row) {
      if (row.width() > layout_.width || row.cells.size() < layout_.width) {
        throw Unusable(fmt::format(
            "has {} columns, but {} on line {}; {}", layout_.width, row.cells.size(), row.line,
            row.width() > layout_.width ? "is a separator part of a number?" : "is it cut short?"));
      }
      marks_.see(row);
      if (layout_.width == 1) spacing.see(row);
      if (layout_.column && layout_.width > 1 && row.cells[*layout_.column].empty()) {
        gap = gap.value_or(row.line);
        return;
      }
      const auto first = row.cells.begin() + layout_.column.value_or(0);
      if (gap || std::count(first, first + (layout_.column ? 1 : layout_.width), "") > 0)
        throw Unusable(
            fmt::format("has an empty cell on line {}; write nan for a missing value, and save a "
                        "pandas table with index=False",
                        gap.value_or(row.line)));
      ++rows;
    });
    return rows;
  }

  void read_column(std::size_t column, Array& array) const {
    TotalFinder totals(column);
    each_row([&](const Row& row) {
      if (row.cells[column].empty()) return;
      const long double number = marks_.number_at(row, column);
      totals.see(row, static_cast<double>(number));
      append(array, number);
    });
    totals.finish();
  }

  void read_matrix(Array& array) const {
    each_row([&](const Row& row) {
      for (std::size_t i = 0; i < layout_.width; ++i) append(array, marks_.number_at(row, i));
    });
  }

  std::string_view text_;
  Layout layout_;
  DecimalMarks marks_;
};

}  // namespace

Array read_csv(std::string_view file, std::string_view column) {
  if (file.find('\0') != std::string_view::npos) {
    throw Unusable("is not UTF-8 text, but UTF-16 or a workbook; save it as CSV in UTF-8");
  }
  if (file.starts_with("\xEF\xBB\xBF")) file.remove_prefix(3);
  return Table(file, layout_of(file, column)).read();
}

}  // namespace sil::data
