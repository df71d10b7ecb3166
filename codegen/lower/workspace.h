#pragma once

#include "codegen/lower/value.h"
#include "codegen/syntax/liveness.h"

namespace sil::codegen::lower {

// Where paths meet, a variable may have any of several classes, or no value.
struct Variable {
  // Each has a class of its own.
  Values alternatives;
  // Which of them it is, or -1 for none. Null if there is no doubt.
  Expr tag;
  bool may_be_unset = false;
  // Others that read its storage came later, and must give way when it is written.
  bool owns = false;
};

// Whether one stands for the other, as long as both are in scope.
bool is_same(const Value& one, const Value& other);
bool is_same(const Variable& one, const Variable& other);

// The variables of one call of a function, at one point of it. Arrays are shared until one is
// written.
struct Workspace {
  std::map<std::string, Variable> variables;
  // What the callers' variables read.
  ir::Symbols held;

  [[nodiscard]] const Variable* find(const std::string& name) const;
  // It must have one class by now. Fails at run time if it has no value.
  [[nodiscard]] Value read(Builder& b, const std::string& name) const;

  // Computes it now unless that is cheap, or it is read just once.
  void bind(Builder& b, const std::string& name, const Value& value, unsigned reads);
  void keep_only(const syntax::Liveness::Reads& live);

  // Whether no variable but `name` reads it, and it may change.
  [[nodiscard]] bool is_only_for(const std::string& name, const Symbol& storage) const;
  // Gives the variable, which has one class, storage of `type` that nothing else reads.
  Symbol make_writable(Builder& b, const std::string& name, Type type);

  [[nodiscard]] ir::Symbols all_read() const;
};

}  // namespace sil::codegen::lower
