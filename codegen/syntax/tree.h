#pragma once

#include <string>
#include <vector>

#include "codegen/support/refusal.h"

// A MATLAB file as it is written.
namespace sil::codegen::syntax {

struct Expression {
  enum class Kind {
    // `text` is as written: "1e3", "2i", "0x1F".
    number,
    // With its dots: "cfg.gain", "coder.const".
    name,
    // `text(parts)`, which indexes or calls.
    apply,
    // `text` is the operator. `a:b` and `a:b:c` are ":".
    operation,
    // Its parts are rows.
    matrix,
    row,
    text,
    handle,
    end,
    colon,
    // The `~` among a call's results.
    ignored,
  };

  Kind kind = Kind::number;
  std::string text;
  std::vector<Expression> parts;
  Location at;
  unsigned depth = 1;

  // "cfg" for "cfg.gain".
  [[nodiscard]] std::string root() const { return text.substr(0, text.find('.')); }
};

struct Statement {
  enum class Kind {
    assignment,
    choice,
    for_loop,
    while_loop,
    break_loop,
    next_iteration,
    return_now
  };

  Kind kind = Kind::assignment;
  // What is assigned, which may be nothing; or the variable of a `for`.
  std::vector<Expression> targets;
  // The right side, the condition or the range.
  Expression value;
  std::vector<Statement> body;
  // An `elseif` is a choice in here.
  std::vector<Statement> otherwise;
  Location at;
};

using Body = std::vector<Statement>;

struct Function {
  std::string name;
  // An ignored one is "~".
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Body body;
  Location at;
};

}  // namespace sil::codegen::syntax
