#include "common/base/shell_word.h"

#include <boost/algorithm/string/replace.hpp>
#include <utility>

namespace sil {

std::string shell_word(const std::string& text) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./@:,=";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  return "'" + boost::algorithm::replace_all_copy(text, "'", "'\\''") + "'";
}

// wordexp() would expand variables and patterns, and Boost's splitter refuses most backslashes.
std::vector<std::string> shell_words(std::string_view command) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const bool escapes =
        c == '\\' && at + 1 < command.size() &&
        (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(command[at + 1]) !=
                                            std::string_view::npos));
    if (escapes) {
      words.back() += command[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace sil
