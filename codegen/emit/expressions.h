#pragma once

#include "codegen/emit/names.h"
#include "codegen/ir/statement.h"

namespace sil::codegen::emit {

// Spells expressions in C++, for one function.
class Speller {
 public:
  explicit Speller(bool on_host) : on_host_(on_host) {}

  Names names;
  // The host's arrays that are ml::Array, not pointers.
  ir::Symbols owned;

  [[nodiscard]] bool on_host() const { return on_host_; }

  std::string operator()(const ir::Expr& value) { return spell(value, 0, false); }
  // With its exact type, as an overloaded function needs it.
  std::string argument(const ir::Expr& value) { return spell(value, 0, true); }
  std::string arguments(const ir::Exprs& values);
  std::string negated(const ir::Expr& condition);
  std::string pointer(const ir::Symbol& array);

 private:
  // In parentheses if it binds less tightly than `level`.
  std::string spell(const ir::Expr& value, int level, bool is_typed);
  std::string spell_call(const ir::Node& node, int level);
  std::string spell_pointer(const ir::Node& node);

  bool on_host_;
};

std::string string_literal(std::string_view text);

}  // namespace sil::codegen::emit
