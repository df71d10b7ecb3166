#pragma once

#include "codegen/lower/value.h"

namespace sil::codegen::lower {

// One call of a built-in. Arguments count from 0.
struct Call {
  Builder& b;
  std::string name;
  Values arguments;
  // How many are asked for, and at least 1.
  std::size_t results = 1;

  void expect(std::size_t fewest, std::size_t most) const;
  [[nodiscard]] bool has(std::size_t which) const { return which < arguments.size(); }
  // Whether it is missing or `[]`.
  [[nodiscard]] bool omits(std::size_t which) const;
  [[nodiscard]] bool is_text(std::size_t which) const;
  [[nodiscard]] Value array(std::size_t which) const { return plain(b, arguments[which]); }
  // From 0, and nothing if it is missing.
  [[nodiscard]] std::optional<std::size_t> dimension(std::size_t which) const;
  // The arguments from `first` to before `end` as whole numbers: scalars, or one row of them.
  [[nodiscard]] Exprs whole_numbers(std::size_t first, std::size_t end) const;
  // As zeros() reads them: one size makes a square, and a negative one is 0.
  [[nodiscard]] Shape shape(std::size_t first, std::size_t end) const;
  // Adds sizes of 1, or takes them away.
  [[nodiscard]] Shape padded(Exprs sizes) const;
};

using Builtin = Values (*)(const Call& call);
using Builtins = std::map<std::string, Builtin>;

// Each is in a file of its own.
void add_creation(Builtins& builtins);
void add_shapes(Builtins& builtins);
void add_elementwise(Builtins& builtins);
void add_reductions(Builtins& builtins);
void add_filters(Builtins& builtins);

// All of the subset's, but for coder.ceval and its companions, which need variables.
const Builtins& builtins();

// Says why `name`, which is no variable and no function that we know, is refused.
Refusal refusal_of(const std::string& name, const Location& at);

}  // namespace sil::codegen::lower
