#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/init/sites.h"
#include "host/suite/test.h"

// A test's sizes, as polynomials over its parameters. A draft is written from it.
namespace sil::init {

// Where a parameter of the function, or a field of one, stands.
struct Position {
  // Nothing for a size that the function does not take.
  std::optional<std::size_t> parameter;
  std::string field;
};

struct ModelInteger {
  // In the suite's `params`.
  std::string name;
  Position position;
  // Its own symbol if it is free. Otherwise a constant, or derived from free ones.
  Polynomial value;
  // What the source's own call gives it.
  std::optional<std::int64_t> usual;
  // Of a small type.
  std::optional<std::int64_t> largest;
  // The function takes it, but never names it.
  bool is_unused = false;
  // It is the caller's, and only the grid brought it in.
  bool is_for_grid = false;
  // In TOML, once the ranges are chosen.
  std::string setting;

  [[nodiscard]] bool is_free() const { return value.symbol_name() == name; }
};

struct ModelArray {
  // "x", "image.data".
  std::string name;
  Position position;
  // Of an element.
  std::int64_t bytes = 1;
  bool is_const = false;
  bool is_null = false;
  // These are in elements.
  Polynomial allocated;
  Polynomial size;
  std::vector<Polynomial> strides;
  // Its numbers are indices, and must stay below this.
  Polynomial limit;
  suite::Role role = suite::Role::in;
  // The type that it is accessed as.
  std::string accessed_as;
  bool accumulates = false;
  bool is_on_host = false;
  bool is_size_guessed = false;
  bool is_role_guessed = false;
};

struct Model {
  std::vector<ModelInteger> integers;
  std::vector<ModelArray> arrays;
  // Of a kernel. What is not known yet is unknown.
  std::optional<Launch> launch;
  bool is_grid_guessed = false;
  bool is_block_guessed = false;
  bool is_shared_guessed = false;
  // Each enum has only its first value, since it may say what an untyped pointer points to.
  bool fixes_enums = false;
  // None may be zero. The first are what the sizes rely on, and the others what the source tests.
  std::vector<Polynomial> needs;
  std::vector<Polynomial> conditions;
  // Names that a new size may not have.
  std::set<std::string> taken;

  // Returns the symbol of a new free integer, which is called `name` if it can be.
  Polynomial add_integer(std::string name, Position position = {});
  ModelInteger* free_integer(const std::string& name);
  // For a count that the code needs but does not name. An unused parameter is taken to be it.
  Polynomial add_count(const std::string& name);
  // Replaces a free integer everywhere.
  void define(const std::string& name, const Polynomial& value);
  // Whether all its symbols are free integers.
  bool can_spell(const Polynomial& value);
  // With the values of the source's own call, as far as it has any.
  [[nodiscard]] Polynomial as_usual(const Polynomial& value) const;
  void pin_to_usual();
  // The free integers that the arrays, the launch and the conditions depend on.
  [[nodiscard]] std::set<std::string> sizes() const;
};

}  // namespace sil::init
