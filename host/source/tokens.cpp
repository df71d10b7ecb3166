#include "host/source/tokens.h"

#include <cctype>

namespace sil::source {
namespace {

using Kind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

// Just after the first `closer` at or beyond `from`, or the end.
std::size_t after(std::string_view text, std::string_view closer, std::size_t from) {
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
    const bool escapes = text[at] == '\\' && quote != '\n';
    at += std::max<std::size_t>(splice_length(text.substr(at)), escapes ? 2 : 1);
  }
  return std::min(at, text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(text[at - 1]) != text.npos;
    if (!is_word_character(c) && c != '.' && c != '\'' && !is_exponent_sign) break;
  }
  return at;
}

Token token_at(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') {
    return {Kind::literal, text.substr(0, quoted_length(text, text[0]))};
  }
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {Kind::number, text.substr(0, number_length(text))};
  }
  if (is_word_character(text[0])) {
    const std::size_t length =
        std::find_if_not(text.begin(), text.end(), is_word_character) - text.begin();
    const Token word{Kind::word, text.substr(0, length)};
    if (!word.is({"R", "LR", "uR", "UR", "u8R"}) || text.substr(length, 1) != "\"") return word;
    const std::size_t open = after(text, "(", length);
    const std::string closer = ")" + std::string(text.substr(length + 1, open - length - 2)) + '"';
    return {Kind::literal, text.substr(0, after(text, closer, open))};
  }
  for (const std::string_view sign : {"<<<", "<<=", ">>=", "<=>", "->*", "...", "::", "->", ".*",
                                      "++",  "--",  "<<",  ">>",  "<=",  ">=",  "==", "!=", "&&",
                                      "||",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^="}) {
    if (text.starts_with(sign)) return {Kind::punctuation, text.substr(0, sign.size())};
  }
  return {Kind::punctuation, text.substr(0, 1)};
}

class Lexer {
 public:
  Tokens run(std::string_view text) && {
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size();) {
      const std::string_view taken = text.substr(at, take(text.substr(at), at));
      line_ += std::count(taken.begin(), taken.end(), '\n');
      at += taken.size();
    }
    end_line();
    return std::move(tokens_);
  }

 private:
  struct Conditional {
    std::size_t depth = 0;
    bool dropped = false;
  };

  std::size_t take(std::string_view rest, std::size_t offset) {
    if (const std::size_t length = splice_length(rest); length != 0) return length;
    if (rest[0] == '\n') end_line();
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) return 1;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::size_t length = rest[1] == '/' ? quoted_length(rest, '\n') : after(rest, "*/", 2);
      if (starts_line_) waiting_comments_.push_back(tokens_.comments.size());
      tokens_.comments.push_back({rest.substr(0, length), starts_line_ ? 0 : line_});
      return length;
    }
    Token token = token_at(rest);
    token.offset = offset;
    token.line = line_;
    if (!directive_.empty() || (starts_line_ && token.text == "#")) {
      directive_.push_back(token);
    } else if (conditionals_.empty() || !conditionals_.back().dropped) {
      add(token);
    }
    starts_line_ = false;
    return token.text.size();
  }

  void add(Token token) {
    token.conditional = !conditionals_.empty();
    token.partner = tokens_.code.size();
    if (token.is({"(", "[", "{"})) open_.push_back(token.partner);
    if (token.is({")", "]", "}"}) && !open_.empty()) {
      std::swap(token.partner, tokens_.code[open_.back()].partner);
      open_.pop_back();
    }
    tokens_.code.push_back(token);
    for (const std::size_t index : waiting_comments_) tokens_.comments[index].about_line = line_;
    waiting_comments_.clear();
  }

  void end_line() {
    if (directive_.size() > 1) obey(directive_[1]);
    directive_.clear();
    starts_line_ = true;
  }

  void obey(const Token& command) {
    if (command.text == "define" && directive_.size() > 2) {
      Names& words = tokens_.macros[std::string(directive_[2].text)];
      for (std::size_t i = 3; i < directive_.size(); ++i) {
        if (directive_[i].is_word()) words.emplace(directive_[i].text);
      }
    } else if (command.text == "include" && directive_.size() > 2) {
      const Token& first = directive_[2];
      const Token& last = first.text == "<" ? directive_.back() : first;
      if (last.text.ends_with(first.text == "<" ? '>' : '"') &&
          last.offset + last.text.size() > first.offset + 1) {
        tokens_.includes.push_back(
            {{first.text.data(), last.offset + last.text.size() - first.offset}, first.offset});
      }
    } else if (command.is({"if", "ifdef", "ifndef"})) {
      const bool never = directive_.size() == 3 && directive_[2].text == "0";
      conditionals_.push_back({open_.size(), never || is_dropped(conditionals_.size())});
    } else if (command.is({"else", "elif"}) && !conditionals_.empty()) {
      conditionals_.back().dropped =
          conditionals_.back().depth != open_.size() || is_dropped(conditionals_.size() - 1);
    } else if (command.text == "endif" && !conditionals_.empty()) {
      conditionals_.pop_back();
    }
  }

  [[nodiscard]] bool is_dropped(std::size_t level) const {
    return level > 0 && conditionals_[level - 1].dropped;
  }

  Tokens tokens_;
  unsigned line_ = 1;
  bool starts_line_ = true;
  std::vector<Token> directive_;
  std::vector<Conditional> conditionals_;
  std::vector<std::size_t> open_;
  std::vector<std::size_t> waiting_comments_;
};

}  // namespace

const Token& Tokens::operator[](std::size_t index) const {
  static constexpr Token kNone;
  return index < code.size() ? code[index] : kNone;
}

std::size_t Tokens::template_end(std::size_t open) const {
  const Token& name = (*this)[open - 1];
  if ((*this)[open].text != "<" || !name.is_word()) return open;
  const bool is_head = name.text == "template";
  const bool touches = name.offset + name.text.size() == code[open].offset;
  bool has_logic = false;
  int depth = 1;
  for (std::size_t at = open + 1; at < code.size(); ++at) {
    const Token& token = code[at];
    if (token.is({";", "{", "}", ")", "]"}) || (token.text == "=" && !is_head)) break;
    has_logic |= token.is({"&&", "||", "?", ":"}) && !(*this)[at + 1].is({">", ">>", ","});
    if (token.text == "<" && code[at - 1].is_word()) ++depth;
    if (token.is({">", ">>"})) depth -= static_cast<int>(token.text.size());
    if (depth > 0) {
      at = std::max(at, token.partner);
      continue;
    }
    // Not `i < n >> 1`, `f(a < b, c > 0)` or `a < b && c > d`.
    const Token& next = (*this)[at + 1];
    if (depth < 0 || next.kind == Kind::number) break;
    const bool is_used_as_name = next.is({"(", "::", "{", ";", ")", ",", "<<<"});
    return is_head || !has_logic || (touches && is_used_as_name) ? at : open;
  }
  return open;
}

Tokens tokenize(std::string_view text) { return Lexer().run(text); }

}  // namespace sil::source
