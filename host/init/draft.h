#pragma once

#include <string>
#include <vector>

#include "host/suite/test.h"

// A test that has yet to be checked by its author.
namespace sil::init {

struct DraftArgument {
  suite::Role role = suite::Role::value;
  // As a suite spells it.
  std::string type;
  std::string name;
  std::vector<std::string> dimensions;
  // What about it is a guess: "role", "size".
  std::vector<std::string> guessed;
  // Of a scalar, in TOML. Of an array, its source, or nothing.
  std::string value;
  // Of a pointer that is given no array.
  bool is_null = false;
  bool is_enum = false;
};

struct DraftKey {
  std::string name;
  // In TOML.
  std::string value;
  // Why, if it is a guess.
  std::string guess;
};

struct DraftStruct {
  std::string name;
  std::vector<DraftArgument> fields;
};

struct Draft {
  std::string name;
  // All but those that the other members make.
  std::vector<DraftKey> keys;
  std::vector<DraftArgument> arguments;
  std::vector<DraftArgument> symbols;
  // Of the constructor, if the entry is a member function.
  std::vector<DraftArgument> object;
  // Empty if nothing is returned.
  std::string result_type;
  // Sizes that are no arguments.
  std::vector<DraftKey> sizes;
  // Each after those that it holds.
  std::vector<DraftStruct> structs;
  // Empty if a skeleton is to be written.
  std::string reference;
  // Why, if that is a guess.
  std::string reference_guess;
};

// Why no test can be drafted for a function.
struct Undraftable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace sil::init
