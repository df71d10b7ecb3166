#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/cxx/outline.h"

namespace sil::cxx {

// One declaration or definition of a function, as far as its tokens plainly show.
struct Overload {
  struct Parameter {
    // Empty if it has none.
    std::string name;
    bool is_pointer = false;
    // What it points to is const.
    bool is_const = false;
    // What follows `=`.
    std::string default_value;
  };

  // Its head, on one line.
  std::string text;
  std::vector<Parameter> parameters;
  bool is_definition = false;
  bool is_template = false;
  bool returns_value = false;
};

// All that a name such as ns::f<int> may stand for.
std::vector<Overload> overloads_of(const Tokens& tokens, std::string_view name);

// The namespaces and classes that it is in or names, without template arguments: "ns::Blur::".
std::string scope_of(const Tokens& tokens, const std::vector<Declaration>& outline,
                     const Declaration& declaration);

// "ns::Blur<float>" of "ns::Blur<float>::run<2>". Empty if it has no qualifier.
std::string_view qualifier_of(std::string_view name);

struct Enumeration {
  // With its scope.
  std::string name;
  // Empty unless it is written.
  std::string underlying_type;
  // Each name, with what follows its `=`.
  std::vector<std::pair<std::string, std::string>> enumerators;
};

// The one whose whole name is `name`, or else the first that ends in it.
std::optional<Enumeration> enumeration_named(const Tokens& tokens, std::string_view name);

}  // namespace sil::cxx
