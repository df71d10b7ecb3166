#include "host/data/csv_rows.h"

#include <csv.h>

#include <boost/algorithm/string/trim.hpp>
#include <memory>

namespace sil::data {
namespace {

struct Gathered {
  Row open;
  std::vector<Row> ended;

  static void add_cell(void* text, std::size_t length, void* self) {
    std::string cell(length > 0 ? static_cast<char*>(text) : "", length);
    boost::trim_if(cell, [](char c) { return c == ' ' || c == '\t'; });
    static_cast<Gathered*>(self)->open.cells.push_back(std::move(cell));
  }

  static void end_row(int /*ending*/, void* self) {
    Gathered& rows = *static_cast<Gathered*>(self);
    if (rows.open.width() > 0) rows.ended.push_back(rows.open);
    rows.open.cells.clear();
  }
};

}  // namespace

std::size_t Row::width() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

// The parser gets a line at a time, so that rows know theirs.
void for_each_row(std::string_view text, char separator,
                  const std::function<bool(const Row&)>& visit) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  Gathered rows;
  while (!text.empty()) {
    std::size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    if (text.substr(length - 1, 2) == "\r\n") ++length;
    ++rows.open.line;
    csv_parse(&parser, text.data(), length, Gathered::add_cell, Gathered::end_row, &rows);
    text.remove_prefix(length);
    if (text.empty()) csv_fini(&parser, Gathered::add_cell, Gathered::end_row, &rows);
    for (const Row& row : rows.ended) {
      if (!visit(row)) return;
    }
    rows.ended.clear();
  }
}

}  // namespace sil::data
