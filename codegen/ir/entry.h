#pragma once

#include "codegen/ir/statement.h"
#include "codegen/support/argument.h"

namespace sil::codegen::ir {

// The whole of a generated function.
struct Entry {
  struct Parameter {
    Argument argument;
    // Of an input: the value or the array.
    Symbol symbol;
    // Three. Each is a constant, or one of `sizes`.
    Exprs shape;
  };

  std::string name;
  Location at;
  std::vector<Parameter> parameters;
  // The first `input_sizes` belong to inputs, and the code knows only those.
  std::vector<Symbol> sizes;
  std::size_t input_sizes = 0;
  Block body;
  std::set<std::string> headers;
};

}  // namespace sil::codegen::ir
