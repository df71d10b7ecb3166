#include "common/cxx/outline.h"

#include <algorithm>
#include <utility>

namespace sil::cxx {
namespace {

// Callers follow a declaration's parents, which must stay cheap in any text.
constexpr std::size_t kDeepestScope = 256;

bool seems_macro(std::string_view name) {
  return std::none_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

class HeadReader {
 public:
  explicit HeadReader(const Tokens& tokens) : tokens_(tokens) {}

  Declaration run(std::size_t first) && {
    std::size_t at = first;
    for (; at < tokens_.code.size() && !ends_head(at, first); at = tokens_.after(at)) read(at);
    found_.head = {first, at};
    if (tokens_[at] == "{") found_.body = at;
    if (found_.parameters) found_.is_class = false;
    if (!found_.parameters) found_.name = last_word_;
    return found_;
  }

 private:
  [[nodiscard]] bool ends_head(std::size_t at, std::size_t first) const {
    const Token& token = tokens_[at];
    const Token& before = tokens_[at - 1];
    // No word follows an initialiser's braces, so they were a body that has been misread.
    if (token.is({";", "}"}) || (at > first && before == "}" && token.is_word())) return true;
    return token == "{" && !is_assigned_ && (!initialises_members_ || before.is({")", "}", "..."}));
  }

  void read(std::size_t at) {
    const Token& token = tokens_[at];
    const Token& before = tokens_[at - 1];
    if (token.is({"struct", "class", "union", "namespace"})) {
      // What seemed a function was a macro's call.
      found_.is_class = token != "namespace";
      if (!is_operator_) found_.parameters.reset();
      is_named_ = false;
    } else if (token == "operator") {
      is_operator_ = true;
      found_.parameters.reset();
    } else if (token == "(") {
      read_parentheses(at);
    } else if (token == "=" && !is_operator_) {
      is_assigned_ = is_named_ = true;
    } else if (token == "?") {
      is_in_choice_ = true;
    } else if (token == ":" && !std::exchange(is_in_choice_, false) &&
               !before.is({"public", "protected", "private"})) {
      initialises_members_ = found_.parameters.has_value();
      is_named_ = true;
    } else if (token.is_word() && !is_named_ && token != "final") {
      last_word_ = token.text;
    }
  }

  // A macro's call may stand before a function's name, or after its parameters.
  void read_parentheses(std::size_t open) {
    if (is_operator_ ? found_.parameters.has_value()
                     : is_assigned_ || initialises_members_ || last_word_.empty() ||
                           owns_parentheses(tokens_[open - 1]))
      return;
    const bool trails = found_.parameters && tokens_[open - 2].is({")", "const", "noexcept"});
    if (trails && seems_macro(last_word_) && !seems_macro(found_.name)) return;
    found_.name = is_operator_ ? "operator" : last_word_;
    found_.parameters = open;
  }

  const Tokens& tokens_;
  Declaration found_;
  std::string_view last_word_;
  // Later words are no part of the name.
  bool is_named_ = false;
  bool is_assigned_ = false;
  bool is_operator_ = false;
  // Between a `?` and its `:`.
  bool is_in_choice_ = false;
  bool initialises_members_ = false;
};

}  // namespace

bool is_attribute(const Token& word) {
  return word.is({"__launch_bounds__", "__attribute__", "__align__", "alignas", "__declspec",
                  "__cluster_dims__", "__maxnreg__"});
}

bool owns_parentheses(const Token& word) {
  return is_attribute(word) || word.is({"decltype", "__typeof__", "noexcept", "throw", "requires"});
}

Declaration declaration_at(const Tokens& tokens, std::size_t first) {
  return HeadReader(tokens).run(first);
}

std::vector<Declaration> outline_of(const Tokens& tokens) {
  std::vector<Declaration> outline;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens.code.size();) {
    Declaration found = declaration_at(tokens, at);
    if (!open.empty()) found.parent = open.back();
    if (found.body || found.head.end > at) outline.push_back(found);
    at = found.head.end;
    if (found.body && !found.parameters && open.size() < kDeepestScope) {
      open.push_back(outline.size() - 1);
      ++at;
    } else if (!tokens[at].is_word()) {
      if (tokens[at] == "}" && !open.empty()) open.pop_back();
      at = tokens.after(at);
    }
  }
  return outline;
}

}  // namespace sil::cxx
