#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace sil::emulator {

// A word, a literal, `::`, `->`, or any other single character. It views the text that was split.
struct Token {
  std::string_view text;
  bool in_system_header = false;
  // As its line marker spells it.
  std::string_view file;

  [[nodiscard]] bool is_word() const;
  bool operator==(std::string_view other) const { return text == other; }
};

// Splits the preprocessor's output. Line markers and pragmas are left out. Any bytes are accepted.
std::vector<Token> split_into_tokens(std::string_view preprocessed);

}  // namespace sil::emulator
