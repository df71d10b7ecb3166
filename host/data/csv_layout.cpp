#include "host/data/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "host/data/array.h"
#include "host/data/cell_number.h"
#include "host/data/csv_header.h"
#include "host/data/csv_rows.h"

namespace sil::data {
namespace {

// Up to 200 titles are followed by a header and by the first numbers.
constexpr std::size_t kRowsSearched = 202;
constexpr std::size_t kMostNamesShown = 40;

// A quote that is open under one separator may be closed under another, so it is no error here.
void for_first_rows(std::string_view text, char separator,
                    const std::function<bool(const Row&)>& visit) {
  std::size_t count = 0;
  for_each_row(text, separator, [&](const Row& row) {
    return (row.width() == 0 && row.cells.size() > 1) || (visit(row) && ++count < kRowsSearched);
  });
}

bool has_number(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), is_number);
}

// numpy.savetxt starts its header with "#".
std::vector<std::size_t> cells_named(const Row& row, std::string_view name) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> in_other_case;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    std::string_view cell = row.cells[i];
    if (i == 0 && cell != name)
      cell.remove_prefix(std::min(cell.find_first_not_of("# "), cell.size()));
    if (boost::iequals(cell, name)) (cell == name ? same : in_other_case).push_back(i);
  }
  return same.empty() ? in_other_case : same;
}

// The header is the last row with the name before the first number below it. A title may have the
// name too, and so may a row of data.
std::optional<Layout> find_column(std::string_view text, char separator, std::string_view name) {
  std::optional<Layout> found;
  for_first_rows(text, separator, [&](const Row& row) {
    if (found && *found->column < row.cells.size() && is_number(row.cells[*found->column]))
      return false;
    const std::vector<std::size_t> named = cells_named(row, name);
    if (named.size() > 1) {
      throw Unusable(
          fmt::format("has {} columns called {}, on line {}", named.size(), name, row.line));
    }
    if (!named.empty()) found = {separator, row.line, row.width(), named[0]};
    return true;
  });
  return found;
}

[[noreturn]] void fail_without_column(std::string_view text, std::string_view separators,
                                      std::string_view name) {
  Row header;
  for (const char separator : separators) {
    for_first_rows(text, separator, [&](const Row& row) {
      if (has_number(row)) return false;
      if (row.width() > header.width()) header = row;
      return true;
    });
  }
  if (header.cells.empty())
    throw Unusable(fmt::format("has no header that names a column {}", name));
  header.cells.resize(std::min(header.width(), kMostNamesShown));
  throw Unusable(fmt::format("has no column {}; line {} has {:.1000}", name, header.line,
                             fmt::format("{}", fmt::join(header.cells, ", "))));
}

Layout layout_of_column(std::string_view text, std::string_view separators, std::string_view name) {
  std::optional<Layout> widest;
  for (const char separator : separators) {
    const std::optional<Layout> layout = find_column(text, separator, name);
    if (layout && (!widest || layout->width > widest->width)) widest = layout;
  }
  if (!widest) fail_without_column(text, separators, name);
  return *widest;
}

// Whether each line of data is one number, with `mark` within it.
bool each_line_is_number_with(char mark, std::string_view text, unsigned header_line) {
  bool is_so = true;
  for_each_row(text, ';', [&](const Row& row) {
    if (row.line > header_line && (row.width() > 0 || row.cells.size() == 1))
      is_so = is_number(row.cells[0]) && row.cells[0].find(mark) != std::string::npos;
    return is_so;
  });
  return is_so;
}

// "1,5" and "100 200" are each one number or two. Only a header or "sep=" can tell.
void refuse_doubtful_width(std::string_view text, const Layout& layout, const Row& above,
                           unsigned first_line) {
  const bool is_under_one_name =
      above.cells.size() == 1 && above.line + 1 == first_line && !above.cells[0].starts_with('#');
  if (layout.separator == ',' && layout.width == 2 && is_under_one_name &&
      each_line_is_number_with(',', text, above.line)) {
    throw Unusable(fmt::format(
        "has {} on line {}, which may head one column with decimal commas or be a title over two "
        "columns; name the column after a colon, or give both columns a header",
        shown(above.cells[0]), above.line));
  }
  const bool is_under_one_word = is_under_one_name && above.cells[0].find(' ') == std::string::npos;
  if (layout.width == 1 && !is_under_one_word && each_line_is_number_with(' ', text, above.line)) {
    throw Unusable(
        fmt::format("has spaces on line {}, which may group thousands or separate cells; save it "
                    "with commas between cells and no groups",
                    first_line));
  }
}

bool looks_written_by_python(std::string_view number) {
  constexpr std::ptrdiff_t kDigitsOfSpreadsheets = 15;
  if (number.ends_with(".0")) return true;
  if (number.find('.') == std::string_view::npos) return false;
  number = number.substr(0, number.find_first_of("eE"));
  number.remove_prefix(std::min(number.find_first_of("123456789"), number.size()));
  return std::ranges::count_if(number, [](char c) { return c >= '0' && c <= '9'; }) >
         kDigitsOfSpreadsheets;
}

// pandas heads columns that have no names with their numbers. A lone 0 is common in data, and is
// doubted only above a number that Python has written, as 1.0 or with more digits than a
// spreadsheet has, since Python would have made it 0.0.
void refuse_numbered_header(std::string_view text, const Layout& layout, const Row& first) {
  for (std::size_t i = 0; i < layout.width; ++i) {
    if (first.cells[i] != std::to_string(i)) return;
  }
  bool is_doubtful = false;
  for_each_row(text, layout.separator, [&](const Row& row) {
    is_doubtful =
        row.line > first.line && (layout.width > 1 || looks_written_by_python(row.cells[0]));
    return !is_doubtful;
  });
  if (!is_doubtful) return;
  throw Unusable(fmt::format(
      "counts its columns from 0 on line {}, which may be data or the header that pandas writes; "
      "remove a header, as header=False does, or write the first number of data as 0.0",
      first.line));
}

// Rows without any number may come first.
Layout layout_of_matrix(std::string_view text, std::string_view separators) {
  for (const char separator : separators) {
    Layout layout{separator};
    Row above;
    Row first;
    for_first_rows(text, separator, [&](const Row& row) {
      if (has_number(row)) {
        layout.width = row.width();
        first = row;
      } else if (row.width() > 0 || above.width() <= 1) {
        above = row;
      }
      return first.line == 0;
    });
    if (layout.width == 0 || (layout.width == 1 && separator != separators.back())) continue;
    layout.header_line = above.line;
    if (may_be_data(above, layout.width)) {
      throw Unusable(fmt::format(
          "has {} on line {}, which is not a number and may be data rather than a header; put "
          "numbers there, such as nan, or remove the line",
          shown(above.cells[0]), above.line));
    }
    if (separators.size() > 1) refuse_doubtful_width(text, layout, above, first.line);
    if (above.width() < layout.width || above.line + 1 != first.line)
      refuse_numbered_header(text, layout, first);
    return layout;
  }
  throw Unusable("has no numbers");
}

}  // namespace

Layout layout_of(std::string_view text, std::string_view name) {
  // With one column, the first of these leaves a decimal comma whole. Excel's "sep=" names its own.
  const bool names_separator = text.starts_with("sep=") && text.size() > 4;
  const std::string_view separators = names_separator ? text.substr(4, 1) : ";\t|,";
  return name.empty() ? layout_of_matrix(text, separators)
                      : layout_of_column(text, separators, name);
}

}  // namespace sil::data
