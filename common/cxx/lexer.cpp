#include "common/cxx/lexer.h"

#include <array>
#include <string>

namespace sil::cxx {
namespace {

using Kind = Token::Kind;

// By its first byte alone.
constexpr std::array<Kind, 256> kKinds = [] {
  std::array<Kind, 256> kinds{};
  for (unsigned c = 0; c < kinds.size(); ++c) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80;
    kinds[c] = is_letter || c == '_' || c == '$' ? Kind::word
               : c >= '0' && c <= '9'            ? Kind::number
               : c == '"' || c == '\''           ? Kind::literal
               : c == '\n'                       ? Kind::newline
               : c <= ' '                        ? Kind::space
                                                 : Kind::punctuation;
  }
  return kinds;
}();

Kind kind_of(char c) { return kKinds[static_cast<unsigned char>(c)]; }

// The preprocessor spells a letter outside ASCII as \U000000e9.
bool is_escaped_letter(std::string_view text) {
  return text.starts_with("\\u") || text.starts_with("\\U");
}

bool continues_word(std::string_view text, std::size_t at) {
  const Kind kind = kind_of(text[at]);
  return kind == Kind::word || kind == Kind::number ||
         (text[at] == '\\' && is_escaped_letter(text.substr(at)));
}

// Just after the first `closer` at or beyond `from`, or the end.
std::size_t past(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

std::size_t splice_length(std::string_view text) {
  return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

// Where the line ends, or just after an unescaped `quote`.
std::size_t quoted_length(std::string_view text, char quote) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == quote) return at + 1;
    const std::size_t escaped = quote == '\n' ? 1 : 2;
    at += text[at] == '\\' ? std::max(splice_length(text.substr(at)), escaped) : 1;
  }
  return std::min(at, text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(text[at - 1]) != text.npos;
    if (!continues_word(text, at) && c != '.' && c != '\'' && !is_exponent_sign) break;
  }
  return at;
}

Token word_or_raw_string(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && continues_word(text, length)) ++length;
  const Token word{text.substr(0, length), Kind::word};
  if (length == text.size() || text[length] != '"' || !word.is({"R", "LR", "uR", "UR", "u8R"}))
    return word;
  const std::size_t open = past(text, "(", length);
  const std::string closer = ")" + std::string(text.substr(length + 1, open - length - 2)) + '"';
  return {text.substr(0, past(text, closer, open)), Kind::literal};
}

std::size_t sign_length(std::string_view text, Signs signs) {
  if (text.size() < 2 || kind_of(text[1]) != Kind::punctuation) return 1;
  if (signs == Signs::apart) return text.starts_with("::") || text.starts_with("->") ? 2 : 1;
  for (const std::string_view sign : {"<<<", "<<=", ">>=", "<=>", "->*", "...", "::", "->", ".*",
                                      "++",  "--",  "<<",  ">>",  "<=",  ">=",  "==", "!=", "&&",
                                      "||",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^="}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 1;
}

}  // namespace

Token first_token_of(std::string_view text, Signs signs) {
  if (text.empty()) return {};
  const auto take = [&](std::size_t length, Kind kind) {
    return Token{text.substr(0, length), kind};
  };
  switch (kind_of(text[0])) {
    case Kind::word: return word_or_raw_string(text);
    case Kind::number: return take(number_length(text), Kind::number);
    case Kind::literal: return take(quoted_length(text, text[0]), Kind::literal);
    case Kind::newline: return take(1, Kind::newline);
    case Kind::space: {
      std::size_t length = 1;
      while (length < text.size() && kind_of(text[length]) == Kind::space) ++length;
      return take(length, Kind::space);
    }
    default: break;
  }
  if (text.starts_with("//")) return take(quoted_length(text, '\n'), Kind::comment);
  if (text.starts_with("/*")) return take(past(text, "*/", 2), Kind::comment);
  if (text[0] == '\\') {
    if (is_escaped_letter(text)) return word_or_raw_string(text);
    if (const std::size_t length = splice_length(text)) return take(length, Kind::space);
  }
  if (text[0] == '.' && text.size() > 1 && kind_of(text[1]) == Kind::number)
    return take(number_length(text), Kind::number);
  return take(sign_length(text, signs), Kind::punctuation);
}

}  // namespace sil::cxx
