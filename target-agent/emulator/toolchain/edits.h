#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/cxx/tokens.h"

namespace sil::emulator {

// The tokens of a text, and changes to them. Changes keep all white space, and so all lines.
// Ranges are [first, end). An index outside the text gives an empty token.
class EditedText {
 public:
  static constexpr std::size_t kNowhere = static_cast<std::size_t>(-1) / 2;

  // `text` must outlive this.
  explicit EditedText(std::string_view text, cxx::Signs signs = cxx::Signs::apart)
      : text_(text), tokens_(cxx::tokenize(text, signs)) {}

  // As they were before any change.
  [[nodiscard]] const cxx::Tokens& tokens() const { return tokens_; }
  [[nodiscard]] std::size_t size() const { return tokens_.code.size(); }
  const cxx::Token& operator[](std::size_t at) const { return tokens_[at]; }
  [[nodiscard]] bool has(std::size_t at, cxx::Texts texts) const { return tokens_.has(at, texts); }

  // The bracket that pairs with a round, square or curly one, else kNowhere.
  [[nodiscard]] std::size_t partner(std::size_t at) const {
    return at < size() && tokens_[at].partner != at ? tokens_[at].partner : kNowhere;
  }
  // The next token, past the brackets that open at `at` if any do.
  [[nodiscard]] std::size_t skip(std::size_t at) const;
  // The first of `choices` from `at` on, outside brackets and in the same statement, else kNowhere.
  [[nodiscard]] std::size_t find(std::size_t at, cxx::Texts choices) const;

  void insert_before(std::size_t at, const std::string& text);
  void insert_after(std::size_t at, const std::string& text);
  void replace(std::size_t first, std::size_t end, const std::string& text = {});

  [[nodiscard]] std::string result() const;

 private:
  struct Edit {
    std::string before;
    std::optional<std::string> instead;
    std::string after;
  };

  std::string_view text_;
  cxx::Tokens tokens_;
  std::map<std::size_t, Edit> edits_;
};

}  // namespace sil::emulator
