#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/cxx/lexer.h"

namespace sil::cxx {

using Names = std::set<std::string, std::less<>>;

// The tokens with the indices [first, end).
struct Span {
  std::size_t first = 0;
  std::size_t end = 0;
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

struct Pragma {
  // What follows the word `pragma`.
  std::string_view text;
  // The index of the next token of code.
  std::size_t next = 0;
};

// The preprocessor's `# 12 "file" 1 3`, which says where the next line came from.
struct LineMarker {
  std::string file;
  unsigned line = 1;
  // 1 where a header is entered, and -1 where one is left.
  int step = 0;
  bool is_system_header = false;
};

// Nothing if `line` is not a marker.
std::optional<LineMarker> line_marker_in(std::string_view line);

// C++ or CUDA as tokens, whether it has been preprocessed or not. Everything that reads users' code
// starts from here, so comments, strings and code under `#if 0` mislead none of it.
//
// tokenize() makes one from a text, which must outlive it. Walk it by index: one beyond either end
// gives an empty token, so looking around needs no test. The text may be malformed, and macros are
// not expanded, so a bracket may lack its partner.
struct Tokens {
  // Without directives. Of branches of an #if that each leave a brace open, only the first is here.
  std::vector<Token> code;
  std::vector<Comment> comments;
  // These three are taken under whatever condition. A macro has the words of its definition.
  std::vector<Include> includes;
  std::vector<Pragma> pragmas;
  std::map<std::string, Names> macros;
  // Each with the line of the text that follows it.
  std::vector<std::pair<unsigned, LineMarker>> markers;

  const Token& operator[](std::size_t at) const {
    static constexpr Token kNone;
    return at < code.size() ? code[at] : kNone;
  }

  // Whether these tokens stand in a row, from `at` on.
  [[nodiscard]] bool has(std::size_t at, Texts sequence) const;
  // The first index from `from` on where they do, else the number of tokens.
  [[nodiscard]] std::size_t search(Texts sequence, std::size_t from = 0) const;
  // The file and line that a token came from, by the line markers. Without one the file is empty.
  [[nodiscard]] LineMarker origin_of(std::size_t at) const;
  // On one line, with one space wherever the text has any.
  [[nodiscard]] std::string spelling(Span span) const;

  // The rest treats a template's `<>` as brackets too, and so needs Signs::joined.

  // The index of the `>` or `>>` that closes what seems a template's `<` at `open`, else `open`.
  [[nodiscard]] std::size_t template_end(std::size_t open) const;
  // The index after the token, or after the brackets that it opens.
  [[nodiscard]] std::size_t after(std::size_t at) const;
  [[nodiscard]] Span inside(std::size_t open) const;
  // The first of `texts` outside brackets, else the span's end.
  [[nodiscard]] std::size_t find(Span span, Texts texts) const;
  [[nodiscard]] bool holds(Span span, Texts texts) const { return find(span, texts) != span.end; }
  // The parts between the commas that are outside brackets.
  [[nodiscard]] std::vector<Span> items_of(Span span) const;
};

// Takes any bytes.
Tokens tokenize(std::string_view text, Signs signs = Signs::joined);

}  // namespace sil::cxx
