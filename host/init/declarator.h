#pragma once

#include <string>
#include <vector>

#include "common/cxx/tokens.h"

namespace sil::init {

// A parameter, a field or a variable.
struct Declarator {
  // "unsigned int", "coder::array<float,2U>".
  std::string type;
  // Empty if it has none.
  std::string name;
  bool is_const = false;
  unsigned pointers = 0;
  bool is_reference = false;
  // Each may be empty.
  std::vector<std::string> extents;
  // What follows `=`.
  std::string value;
};

// `declared` has the type of an earlier name in the same list, if there is one.
Declarator declarator_of(const cxx::Tokens& tokens, cxx::Span span, Declarator declared = {});

// With a space only between words.
std::string compact_text(const cxx::Tokens& tokens, cxx::Span span);

// "std::vector<float>" gives "vector".
std::string plain_name_of(const std::string& type);

// Such as `static` and `__restrict__`: it says nothing of a type.
bool is_specifier(const cxx::Token& token);
bool is_basic_type(const cxx::Token& token);

}  // namespace sil::init
