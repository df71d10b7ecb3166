#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/suite/test.h"

namespace sil::code {

// How one function takes a test's arguments. The code under test and each of its helpers see them
// in roles of their own, and some have parameters that the suite does not name.
struct Convention {
  struct Parameter : suite::Declared {
    // Its input holds a part for each step.
    bool per_step = false;
    // A value without arguments is the step's number if this is set, and else zero.
    bool counts_steps = false;
    // Or it is this constant, or the test's parameter at this position. It then takes its type from
    // the function.
    std::optional<Number> constant;
    std::optional<std::size_t> setting;
    // Of a struct: the function takes the address of a copy.
    bool is_by_address = false;

    [[nodiscard]] bool is_untyped() const { return constant || setting; }
    // The number of an untyped one. `settings` are those of a case.
    [[nodiscard]] Number number(std::span<const Number> settings) const {
      return constant ? *constant : settings[setting.value()];
    }
  };

  // Then the arrays that structs point to, the symbols and the result. The `rank` of a size is how
  // many ints it has. A check's result comes after the test's last argument.
  std::vector<Parameter> parameters;
  bool is_column_major = false;

  // How many the function takes.
  [[nodiscard]] std::size_t count() const;
  // What it takes and returns, without the symbols.
  [[nodiscard]] std::vector<suite::Declared> signature() const;
};

// A script has such an array as a field of its struct.
inline bool is_in_emx(const suite::Declared& array) { return array.holder && array.holder->is_emx; }

// As the suite has them.
Convention as_declared(const suite::Test& test);

// Each field of a struct becomes a parameter of its own.
void spread_fields(const suite::Test& test, Convention& convention);

// A parameter in host memory that the suite does not name.
Convention::Parameter one_number(const std::string& name, suite::Role role, Scalar scalar,
                                 const std::string& cpp_type);

Convention::Parameter untyped_number(const std::string& name);

// What a reference takes that has a list of `arguments`.
std::vector<Convention::Parameter> taken_by_reference(const suite::Test& test);

// That of a helper. Everything is in host memory, and a symbol is one more parameter. That of a
// script stays in the order of `args`.
Convention convention_of(const suite::Test& test, suite::Purpose purpose);

// A check is given what the code under test returned, if it has a parameter for that.
void add_returned_value(const suite::Test& test, Convention& of_check);

}  // namespace sil::code
