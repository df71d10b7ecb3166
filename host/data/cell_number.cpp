#include "host/data/cell_number.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cstdint>
#include <string>

namespace sil::data {
namespace {

template <class T>
std::optional<long double> whole_text_as(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// False if `mark` stands anywhere but between groups of three digits.
bool remove_groups(std::string& digits, char mark) {
  const std::size_t first = digits.find(mark);
  if (first == std::string::npos) return true;
  if (first < 1 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (std::size_t i = first; i < digits.size(); ++i) {
    if ((digits[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  std::erase(digits, mark);
  return true;
}

}  // namespace

std::optional<long double> number_in_cell(std::string_view cell, char decimal_mark) {
  // No double has this many digits, and a cell may be a whole file that was split in the wrong way.
  constexpr std::size_t kLongestNumber = 4096;
  if (cell.size() > kLongestNumber) return std::nullopt;
  if (boost::iequals(cell, "true")) return 1;
  if (boost::iequals(cell, "false")) return 0;
  std::string text(cell);
  if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c >= 0x80; })) {
    boost::replace_all(text, "\u2212", "-");
    for (const char* space : {"\u00A0", "\u202F", "\u2019"}) boost::replace_all(text, space, " ");
  }
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.erase(0, 1);
  if (text.empty() || text[0] == '-') return std::nullopt;

  const std::size_t whole_end = std::min(text.find(decimal_mark), text.size());
  std::string plain = text.substr(0, whole_end);
  if (text.find_first_of("eE") == std::string::npos) {
    for (const char mark : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
      if (!remove_groups(plain, mark)) return std::nullopt;
    }
  }
  if (plain.find('.') != std::string::npos) return std::nullopt;
  std::optional<long double> size;
  if (text.find_first_not_of('0', whole_end + 1) == std::string::npos) {
    size = whole_text_as<std::uint64_t>(plain);
  }
  if (whole_end < text.size()) plain.append(".").append(text, whole_end + 1);
  if (!size) size = whole_text_as<double>(plain);
  return size && is_negative ? -*size : size;
}

bool is_number(std::string_view cell) {
  return number_in_cell(cell, '.') || number_in_cell(cell, ',');
}

}  // namespace sil::data
