#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/cxx/tokens.h"

// Finds functions and variables by the last part of a name such as ns::f<int>. The compiler checks
// whatever is made of the answers.
namespace sil::cxx {

// From least to most.
enum class Mention { none, named, defined };

Mention mention_of_function(const Tokens& tokens, std::string_view name);
// Only a __constant__ or __device__ variable counts as defined.
Mention mention_of_variable(const Tokens& tokens, std::string_view name);

// The head of a function's definition, on one line.
struct Prototype {
  std::string text;
  std::vector<std::string> parameters;
  // The lines of the function's name and of its closing brace.
  unsigned first_line = 0;
  unsigned last_line = 0;
};

// Nothing unless it is plainly defined.
std::optional<Prototype> prototype_of(const Tokens& tokens, std::string_view name);

// "f" of "ns::f<int>".
std::string_view last_part_of(std::string_view name);

}  // namespace sil::cxx
