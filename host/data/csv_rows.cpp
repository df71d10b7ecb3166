#include "host/data/csv_rows.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <memory>

#include "host/data/array.h"

namespace sil::data {
namespace {

struct Gathered {
  Row row;
  bool has_ended = true;

  // libcsv keeps nothing on its stack that needs freeing, so this may throw.
  static void add_cell(void* text, std::size_t length, void* self) {
    Row& row = static_cast<Gathered*>(self)->row;
    if (row.cells.size() == kMostCellsInRow) {
      throw Unusable(fmt::format("has more than {} cells on line {}; use .npy for that many",
                                 kMostCellsInRow, row.line));
    }
    row.cells.emplace_back(length > 0 ? static_cast<char*>(text) : "", length);
    boost::trim_if(row.cells.back(), [](char c) { return c == ' ' || c == '\t'; });
  }

  static void end_row(int /*ending*/, void* self) {
    static_cast<Gathered*>(self)->has_ended = true;
  }
};

// Returns the first line without its end, and removes both from `text`.
std::string_view take_line(std::string_view& text) {
  const auto* end =
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\r' || c == '\n'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

}  // namespace

std::size_t Row::width() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

// The parser gets a line at a time, so that rows know theirs.
std::optional<unsigned> for_each_row(std::string_view text, char separator,
                                     const std::function<bool(const Row&)>& visit) {
  constexpr std::size_t kBufferGrowth = 1 << 16;
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, kBufferGrowth);
  Gathered gathered;
  Row& row = gathered.row;
  unsigned first_line = 0;
  while (!text.empty()) {
    ++row.line;
    if (gathered.has_ended) first_line = row.line;
    // A stray quote, as in 5" disk, is harmless until a row goes on over several lines.
    csv_set_opts(&parser, gathered.has_ended ? CSV_REPALL_NL : CSV_REPALL_NL | CSV_STRICT);
    gathered.has_ended = false;
    for (const std::string_view piece : {take_line(text), std::string_view("\n")}) {
      csv_parse(&parser, piece.data(), piece.size(), Gathered::add_cell, Gathered::end_row,
                &gathered);
      if (csv_error(&parser) == CSV_EPARSE) return first_line;
      if (csv_error(&parser) != CSV_SUCCESS) throw std::bad_alloc();
    }
    if (!gathered.has_ended) continue;
    if (!row.cells.empty() && !visit(row)) break;
    row.cells.clear();
  }
  return gathered.has_ended ? std::nullopt : std::optional(first_line);
}

std::string shown(std::string_view cell) { return fmt::format("\"{:.40}\"", cell); }

}  // namespace sil::data
