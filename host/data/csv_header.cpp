#include "host/data/csv_header.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/tokenizer.hpp>
#include <set>

#include "host/data/cell_number.h"

namespace sil::data {
namespace {

// Such as #DIV/0!, #NAME?, #N/A and Err:502, in the languages of spreadsheets.
bool is_formula_error(std::string_view cell) {
  static const std::set<std::string_view> kWithoutMark = {
      "#NA", "#NV", "#N/B", "#N/D", "#I/T", "#Н/Д", "#BRAK", "#YOK", "#GETTING_DATA"};
  const bool is_exclaimed = cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
                            cell.find(' ') == std::string_view::npos;
  return is_exclaimed || kWithoutMark.contains(cell) || boost::istarts_with(cell, "#N/A") ||
         cell.starts_with("Err:");
}

// What programs and people write where they have no number.
bool is_missing_value(const std::string& cell) {
  static const std::set<std::string_view> kSpellings = {
      "",        "-",      "--",        "---",     "–",        "—",       "−",         ".",
      "..",      "...",    "?",         "??",      "???",      "\\n",     "na",        "n/a",
      "n.a.",    "n.a",    "n/d",       "n.d.",    "k.a.",     "<na>",    "nat",       "null",
      "(null)",  "<null>", "nil",       "<nil>",   "none",     "missing", "<missing>", "(blank)",
      "no data", "nodata", "undefined", "invalid", "overflow", "ovf",     "tbd",       "nanq",
      "nans",    "qnan",   "snan",      "np.nan",  "∞",        "-∞",      "+∞"};
  // Spreadsheets and Fortran fill a field with one character if its number is too wide.
  const bool is_overflow = cell != "#" && cell.find_first_not_of("#*") == std::string::npos;
  // Sodium heads a column.
  return is_overflow || (cell != "Na" && kSpellings.contains(boost::to_lower_copy(cell)));
}

// Such as 50%, $5, 1.5V, <0.1, 0x1F, 1e999 and (1+2j).
bool starts_like_number(std::string_view cell) {
  // The full-width digits of East Asian keyboards follow each other in UTF-8.
  if (const std::string_view first = cell.substr(0, 3); first >= "０" && first <= "９") return true;
  const std::size_t digit = cell.find_first_of("0123456789");
  if (digit == std::string_view::npos) return false;
  std::string before(cell.substr(0, digit));
  for (const char* sign : {"−", "–", "±", "€", "£", "¥"}) boost::erase_all(before, sign);
  return before.find_first_not_of(" +-.,([<>=~'$") == std::string::npos;
}

// Such as "about 1.5". A whole number is common in a name, as in "Channel 1".
bool has_fraction_among_words(const std::string& cell) {
  const boost::tokenizer<boost::char_separator<char>> words(cell, boost::char_separator<char>(" "));
  return !cell.starts_with('#') &&
         std::any_of(words.begin(), words.end(), [](const std::string& word) {
           const std::size_t mark = word.find_first_of(".,");
           return mark < word.size() - 1 && is_number(word);
         });
}

bool is_numbers_with_other_separator(const std::string& cell) {
  const boost::tokenizer<boost::char_separator<char>> parts(cell,
                                                            boost::char_separator<char>(",;\t| "));
  return parts.begin() != parts.end() && std::all_of(parts.begin(), parts.end(), is_number);
}

}  // namespace

bool may_be_data(const Row& row, std::size_t width) {
  const auto all = [&](const auto& test) {
    return std::all_of(row.cells.begin(), row.cells.end(), test);
  };
  if (std::any_of(row.cells.begin(), row.cells.end(), is_formula_error)) return true;
  if (row.cells.size() >= width && all(is_missing_value)) return true;
  if (row.width() == 1 && is_numbers_with_other_separator(row.cells[0])) return true;
  if (width == 1 && row.width() == 1 && has_fraction_among_words(row.cells[0])) return true;
  return row.width() >= width && all([](const std::string& cell) {
           return is_missing_value(cell) || starts_like_number(cell);
         });
}

}  // namespace sil::data
