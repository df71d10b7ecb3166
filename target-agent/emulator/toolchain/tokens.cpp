#include "target-agent/emulator/toolchain/tokens.h"

#include <algorithm>
#include <string>

namespace sil::emulator {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         c == '\\' || static_cast<unsigned char>(c) >= 0x80;
}

// Each of these measures the token at the start of `text`.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::size_t raw_string_length(std::string_view text) {
  const std::size_t open = text.find('(');
  if (open == std::string_view::npos) return text.size();
  const std::string closer = ")" + std::string(text.substr(1, open - 1)) + "\"";
  const std::size_t close = text.find(closer, open);
  return close == std::string_view::npos ? text.size() : close + closer.size();
}

std::size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  if (text.starts_with("::") || text.starts_with("->")) return 2;
  if (!is_word_character(text[0])) return 1;
  const bool is_number = is_digit(text[0]);
  std::size_t at = 1;
  while (at < text.size() &&
         (is_word_character(text[at]) || (is_number && (text[at] == '.' || text[at] == '\''))))
    ++at;
  const std::string_view word = text.substr(0, at);
  const bool is_raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  return is_raw && text.substr(at).starts_with('"') ? at + raw_string_length(text.substr(at)) : at;
}

}  // namespace

bool Token::is_word() const {
  return !text.empty() && is_word_character(text[0]) && !is_digit(text[0]) && text.back() != '"';
}

std::vector<Token> split_into_tokens(std::string_view preprocessed) {
  std::vector<Token> tokens;
  bool in_system_header = false;
  std::string_view file;
  bool at_line_start = true;
  for (std::string_view rest = preprocessed; !rest.empty();) {
    std::size_t length = 1;
    if (rest[0] == '#' && at_line_start) {
      length = std::min(rest.find('\n'), rest.size());
      // In `# 12 "file" 1 3`, the flag 3 marks a system header.
      const std::string_view line = rest.substr(0, length);
      if (line.size() > 2 && is_digit(line[2])) {
        in_system_header = line.find('3', line.rfind('"')) != std::string_view::npos;
        file = line.substr(0, line.rfind('"'));
        file.remove_prefix(std::min(file.find('"'), file.size() - 1) + 1);
      }
    } else if (rest[0] == '\n') {
      at_line_start = true;
    } else if (static_cast<unsigned char>(rest[0]) > ' ') {
      length = token_length(rest);
      tokens.push_back({rest.substr(0, length), in_system_header, file});
      at_line_start = false;
    }
    rest.remove_prefix(length);
  }
  return tokens;
}

}  // namespace sil::emulator
