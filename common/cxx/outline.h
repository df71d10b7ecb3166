#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/cxx/tokens.h"

namespace sil::cxx {

// A declaration, as far as its tokens plainly show. No name is looked up and no macro is expanded,
// so `T x(1);` seems a function. The compiler must check whatever is made of it.
struct Declaration {
  // The function's name, which for an operator is "operator". Otherwise the last word before any
  // `=` or `:`. It has no qualifiers, and may be empty.
  std::string_view name;
  // What stands before the body or the semicolon. An initialiser after `=` is part of it.
  Span head;
  // For a function, the index of the `(` that opens its parameters.
  std::optional<std::size_t> parameters;
  // The index of the `{` that opens the body.
  std::optional<std::size_t> body;
  // It has the word struct, class or union, and is no function.
  bool is_class = false;
  // The index, in the outline, of the declaration whose body it stands in.
  std::optional<std::size_t> parent;

  [[nodiscard]] bool defines_function() const { return parameters && body; }
};

// The declarations in the order of the text, with those in namespaces, classes and other braces,
// but not those in functions. What follows the body in `struct S {} s;` is listed by itself.
std::vector<Declaration> outline_of(const Tokens& tokens);

// The declaration that starts at `first`, or the rest of the one that `first` is in.
Declaration declaration_at(const Tokens& tokens, std::size_t first);

// Such as `alignas` and `__launch_bounds__`: it takes parentheses, and says nothing of a type.
bool is_attribute(const Token& word);
// Whether parentheses after this word are its own, as those of an attribute or `decltype` are.
bool owns_parentheses(const Token& word);

}  // namespace sil::cxx
