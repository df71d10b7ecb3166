#pragma once

#include <string>
#include <vector>

#include "codegen/support/type.h"

namespace sil::codegen {

// An input or an output of the entry, or one field of a struct that is an input.
struct Argument {
  // "x", "cfg.gain".
  std::string name;
  Type type;
  bool is_input = false;
  bool is_output = false;
  // It is passed by value, and has no sizes.
  bool is_value = false;
  // Each is a number, or any other text, which stands for a size that the caller gives. Equal texts
  // are equal sizes.
  std::vector<std::string> sizes;
};

}  // namespace sil::codegen
