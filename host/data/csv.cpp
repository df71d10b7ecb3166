#include "host/data/csv.h"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <set>

#include "host/data/cell_number.h"
#include "host/data/csv_rows.h"

namespace sil::data {
namespace {

constexpr std::size_t kMostRowsBeforeData = 200;
constexpr std::size_t kLargestFile = std::size_t{1} << 30;

bool is_number(std::string_view cell) {
  return number_in_cell(cell, '.') || number_in_cell(cell, ',');
}

std::string shown(std::string_view cell) { return fmt::format("\"{}\"", cell.substr(0, 40)); }

// Where the wanted numbers are.
struct Layout {
  char separator = ',';
  // The data start after this line.
  unsigned header_line = 0;
  std::size_t width = 0;
  // Absent for all of them.
  std::optional<std::size_t> column;
};

std::vector<Row> first_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  for_each_row(text, separator, [&](const Row& row) {
    rows.push_back(row);
    return rows.size() < kMostRowsBeforeData;
  });
  return rows;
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

// The header is the last row with the name before the first number below it: a title may have it
// too.
std::optional<Layout> find_column(const std::vector<Row>& rows, char separator,
                                  std::string_view name) {
  std::optional<Layout> found;
  for (const Row& row : rows) {
    const std::vector<std::size_t> named = cells_named(row, name);
    if (named.size() > 1) {
      throw Unusable(
          fmt::format("has {} columns called {}, on line {}", named.size(), name, row.line));
    }
    if (!named.empty()) {
      found = {separator, row.line, row.width(), named[0]};
    } else if (found && *found->column < row.cells.size() && is_number(row.cells[*found->column])) {
      break;
    }
  }
  return found;
}

Layout layout_of_column(std::string_view text, std::string_view separators, std::string_view name) {
  std::optional<Layout> widest;
  Row likely_header;
  for (const char separator : separators) {
    const std::vector<Row> rows = first_rows(text, separator);
    const std::optional<Layout> layout = find_column(rows, separator, name);
    if (layout && (!widest || layout->width > widest->width)) widest = layout;
    for (const Row& row : rows) {
      const bool is_text = std::none_of(row.cells.begin(), row.cells.end(), is_number);
      if (!is_text) break;
      if (row.width() > likely_header.width()) likely_header = row;
    }
  }
  if (widest) return *widest;
  if (likely_header.cells.empty())
    throw Unusable(fmt::format("has no header that names a column {}", name));
  likely_header.cells.resize(std::min<std::size_t>(likely_header.width(), 40));
  throw Unusable(fmt::format("has no column {}; line {} has {:.1000}", name, likely_header.line,
                             fmt::format("{}", fmt::join(likely_header.cells, ", "))));
}

// Rows without any number may come first.
Layout layout_of_matrix(std::string_view text, std::string_view separators) {
  for (const char separator : separators) {
    Layout layout{separator};
    for (const Row& row : first_rows(text, separator)) {
      if (std::any_of(row.cells.begin(), row.cells.end(), is_number)) {
        layout.width = row.width();
        break;
      }
      layout.header_line = row.line;
    }
    if (layout.width > 1 || (layout.width == 1 && separator == separators.back())) return layout;
  }
  throw Unusable("has no numbers");
}

// Settles whether "1.234" and "1,234" have a fraction, by the cells that can be read in one way
// only.
class DecimalMark {
 public:
  void see(std::string_view cell, unsigned line, bool is_wanted) {
    if (cell.find_first_of(".,") == std::string_view::npos) return;
    const bool by_point = number_in_cell(cell, '.').has_value();
    const bool by_comma = number_in_cell(cell, ',').has_value();
    if (by_point != by_comma) (is_wanted ? of_wanted_ : of_others_).insert(by_point ? '.' : ',');
    if (by_point && by_comma && is_wanted) {
      doubtful_.try_emplace(cell.find('.') != std::string_view::npos ? '.' : ',',
                            fmt::format("{} on line {}", shown(cell), line));
    }
  }

  // `usual` is the mark that goes with the file's separator.
  [[nodiscard]] char decide(char usual) const {
    if (of_wanted_.size() > 1) throw Unusable("mixes decimal points and decimal commas");
    if (!of_wanted_.empty()) return *of_wanted_.begin();
    if (of_others_.size() == 1) return *of_others_.begin();
    for (const auto& [mark, place] : doubtful_) {
      if (mark == usual) continue;
      throw Unusable(
          fmt::format("has {}, where the mark may start a fraction or group thousands; "
                      "save it with decimal points, commas between cells and no groups",
                      place));
    }
    return usual;
  }

 private:
  std::set<char> of_wanted_;
  std::set<char> of_others_;
  std::map<char, std::string> doubtful_;
};

class Table {
 public:
  Table(std::string_view text, const Layout& layout)
      : text_(text),
        layout_(layout),
        first_(layout.column.value_or(0)),
        end_(layout.column ? first_ + 1 : layout.width) {}

  Array read() {
    survey();
    const char mark = mark_.decide(layout_.separator == ';' && layout_.width > 1 ? ',' : '.');
    std::vector<long double> numbers;
    // A column may be shorter than its neighbours, but has no gaps.
    std::optional<unsigned> gap;
    each_row([&](const Row& row) {
      for (std::size_t i = first_; i < end_; ++i) {
        if (row.cells[i].empty() && layout_.column) {
          gap = gap.value_or(row.line);
          continue;
        }
        if (gap || row.cells[i].empty())
          throw Unusable(fmt::format("has an empty cell on line {}", gap.value_or(row.line)));
        const auto number = number_in_cell(row.cells[i], mark);
        if (!number)
          throw Unusable(fmt::format("has {} on line {}, which is not a number",
                                     shown(row.cells[i]), row.line));
        numbers.push_back(*number);
      }
    });
    if (numbers.empty())
      throw Unusable(fmt::format("has no numbers below line {}", layout_.header_line));
    Array array{Scalar::long_double, false, {numbers.size() / (end_ - first_)}};
    if (!layout_.column) array.shape.push_back(layout_.width);
    array.bytes.assign(reinterpret_cast<const char*>(numbers.data()),
                       numbers.size() * sizeof(long double));
    return array;
  }

 private:
  void each_row(const std::function<void(const Row&)>& visit) const {
    for_each_row(text_, layout_.separator, [&](const Row& row) {
      if (row.line > layout_.header_line) visit(row);
      return true;
    });
  }

  void survey() {
    Row last;
    std::size_t rows = 0;
    std::size_t labelled_by_number = 0;
    each_row([&](const Row& row) {
      if (row.width() > layout_.width || row.cells.size() < layout_.width) {
        throw Unusable(fmt::format(
            "has {} columns, but {} on line {}; {}", layout_.width, row.cells.size(), row.line,
            row.width() > layout_.width ? "is a separator part of a number?" : "is it cut short?"));
      }
      for (std::size_t i = 0; i < layout_.width; ++i)
        mark_.see(row.cells[i], row.line, i >= first_ && i < end_);
      ++rows;
      labelled_by_number += is_number(row.cells[0]) ? 1 : 0;
      last = row;
    });
    if (rows < 2 || first_ == 0 || last.cells[first_].empty() || is_number(last.cells[0])) return;
    const auto says = [&](const char* word) { return boost::istarts_with(last.cells[0], word); };
    if (labelled_by_number == rows - 1 || says("total") || says("sum")) {
      throw Unusable(
          fmt::format("ends with {} on line {}, which looks like a total and not like data",
                      shown(last.cells[0]), last.line));
    }
  }

  std::string_view text_;
  Layout layout_;
  // The wanted columns.
  std::size_t first_;
  std::size_t end_;
  DecimalMark mark_;
};

}  // namespace

Array read_csv(std::string_view file, std::string_view column) {
  if (file.size() > kLargestFile)
    throw Unusable("is more than 1 GiB of text; use .npy for that much");
  if (file.find('\0') != std::string_view::npos) {
    throw Unusable("is not UTF-8 text, but UTF-16 or a workbook; save it as CSV in UTF-8");
  }
  if (file.starts_with("\xEF\xBB\xBF")) file.remove_prefix(3);
  // With one column, the first of these leaves a decimal comma whole. Excel's "sep=" names its own.
  const bool names_separator = file.starts_with("sep=") && file.size() > 4;
  const std::string_view separators = names_separator ? file.substr(4, 1) : ";\t|,";
  return Table(file, column.empty() ? layout_of_matrix(file, separators)
                                    : layout_of_column(file, separators, column))
      .read();
}

}  // namespace sil::data
