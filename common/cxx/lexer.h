#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace sil::cxx {

using Texts = std::initializer_list<std::string_view>;

// A piece of C++ text, which it points into.
struct Token {
  // The last three are never among the code of a `Tokens`.
  enum class Kind : std::uint8_t {
    end,
    word,
    number,
    literal,
    punctuation,
    comment,
    space,
    newline
  };

  std::string_view text;
  Kind kind = Kind::end;
  // tokenize() sets the rest. This one says that the token lies between an #if and its #endif.
  bool conditional = false;
  // Lines count from 1 in the text itself, whatever its line markers say.
  unsigned line = 0;
  std::size_t offset = 0;
  // For a bracket, the index of the one that pairs with it. Otherwise the token's own index.
  std::size_t partner = 0;

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  [[nodiscard]] bool is(Texts texts) const {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
  }
  bool operator==(std::string_view other) const { return text == other; }
};

// Whether `<<=` or `>>` is one token, or one for each character. Code that edits launches needs
// them apart, since `>>>>(` may close a template and a launch. `::` and `->` are always whole.
enum class Signs : std::uint8_t { joined, apart };

// The token that `text` starts with. Any bytes are accepted, and only an empty text gives an empty
// token. A comment or a raw string that is never closed ends with the text, and any other literal
// with its line.
Token first_token_of(std::string_view text, Signs signs = Signs::joined);

}  // namespace sil::cxx
