#include "host/suite/words.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "host/suite/expression.h"

namespace sil::suite {
namespace {

constexpr std::size_t kLongestQuote = 120;

// Edits that turn one into the other, whatever their case. A swap of neighbours is one edit.
std::size_t distance(std::string_view from, std::string_view to) {
  const auto same = [](char a, char b) { return (a | ' ') == (b | ' '); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> previous = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> before = std::exchange(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (same(from[i - 1], to[j - 1]) ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && same(from[i - 1], to[j - 2]) && same(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         std::all_of(text.begin(), text.end(), is_word_character);
}

void require_ascii(std::string_view text) {
  if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c >= 0x80; })) {
    throw Mistake(in_quotes(text) +
                  " has a character that is not ASCII, such as a no-break space or a dash");
  }
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string in_quotes(std::string_view text) {
  std::string shown(text.substr(0, kLongestQuote));
  // A zero byte would end the exception's text.
  std::replace(shown.begin(), shown.end(), '\0', '?');
  return '"' + shown + (text.size() > kLongestQuote ? "...\"" : "\"");
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  const std::string* nearest = nullptr;
  std::size_t least = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    const std::size_t edits =
        distance(word.substr(0, kLongestQuote), candidate.substr(0, kLongestQuote));
    if (edits < least) {
      least = edits;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : "; did you mean " + in_quotes(*nearest) + "?";
}

}  // namespace sil::suite
