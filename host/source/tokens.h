#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sil::source {

using Names = std::set<std::string, std::less<>>;

struct Token {
  enum class Kind { end, word, number, literal, punctuation };
  Kind kind = Kind::end;
  std::string_view text;
  std::size_t offset = 0;
  unsigned line = 0;
  // It lies between an #if and its #endif.
  bool conditional = false;
  // Of a bracket: the index of the other one. Else, or if there is none, its own.
  std::size_t partner = 0;

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> texts) const {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
  }
};

struct Comment {
  std::string_view text;
  // Its own line, or if it comes first there, that of the next code.
  unsigned about_line = 0;
};

// `#include "name"` or `#include <name>`.
struct Include {
  // With its quotes or brackets.
  std::string_view text;
  std::size_t offset = 0;
};

// C++, preprocessed or not. It points into the text.
struct Tokens {
  // Without directives. Of branches of an #if that each leave a brace open, only the first is here.
  std::vector<Token> code;
  std::vector<Comment> comments;
  // Under whatever condition.
  std::vector<Include> includes;
  // The words in each macro's definition.
  std::map<std::string, Names> macros;

  // An empty token beyond either end.
  const Token& operator[](std::size_t index) const;

  // The index of the `>` or `>>` that closes what seems a template's `<` at `open`, else `open`.
  [[nodiscard]] std::size_t template_end(std::size_t open) const;
};

// Takes any bytes.
Tokens tokenize(std::string_view text);

}  // namespace sil::source
