#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/suite/expression.h"

// What the parser of expressions hands to their evaluation.
namespace sil::suite {

enum class Expression::Operation : std::uint8_t {
  literal,
  name,
  negate,
  logical_not,
  complement,
  multiply,
  divide,
  remainder,
  add,
  subtract,
  shift_left,
  shift_right,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  bit_and,
  bit_xor,
  bit_or,
  logical_and,
  logical_or,
  ceil_div,
  min,
  max,
  square_root,
};

// Throws Mistake.
std::vector<Expression::Node> parse_expression(std::string_view text,
                                               Expression::Arithmetic arithmetic,
                                               std::span<const std::string> names);

}  // namespace sil::suite
