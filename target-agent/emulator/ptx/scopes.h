#pragma once

#include <map>
#include <string>
#include <vector>

#include "target-agent/emulator/ptx/linkage.h"
#include "target-agent/emulator/ptx/types.h"

namespace sil::emulator::translation {

// What a name in a function stands for.
struct Meaning {
  enum class Kind : std::uint8_t { a_register, special_register, address };

  Kind kind;
  // In C++: a variable, or an expression.
  std::string text;
  // Of an address: its space, which is empty for a function. One in the shared space is of that
  // space, and every other is the host's.
  std::string space;
  // Of a register.
  Type type = kU64;
};

// The names of one function, as its statements are walked in order. It declares in C++ what they
// use. Names that are not declared are Malformed.
class Scopes {
 public:
  Scopes(Linkage& linkage, unsigned function);

  void open();
  void close();
  void declare(const ptx::Variable& variable);

  Meaning resolve(const std::string& name);
  // The components of a vector register, or none for any other name.
  [[nodiscard]] std::vector<std::string> components_of(const std::string& name) const;
  [[nodiscard]] std::string label(const std::string& name) const;
  // The labels of a `.branchtargets`.
  [[nodiscard]] const std::vector<std::string>& targets(const std::string& name) const;

  [[nodiscard]] bool has_local_arrays() const { return local_count_ > 0; }

  // Once all statements are walked: what comes before them, and what comes before the return.
  [[nodiscard]] std::string prologue() const;
  [[nodiscard]] const std::string& epilogue() const { return epilogue_; }

  Linkage& linkage;
  Linkage::Function& function;

 private:
  struct Declared {
    const ptx::Variable* variable;
    // The start of its registers' names, or its address.
    std::string text;
  };
  struct Scope {
    std::size_t outer = 0;
    std::map<std::string, Declared> names;
    // By the prefix of `%r<9>`.
    std::map<std::string, Declared> ranges;
    std::map<std::string, std::string> labels;
    std::map<std::string, std::vector<std::string>> targets;
  };

  void find_labels();
  void declare_parameters();
  std::string add_local_array(const ptx::Variable& variable);
  [[nodiscard]] std::optional<Declared> find(const std::string& name) const;
  Meaning use_register(const Declared& declared, const std::string& suffix);
  Meaning use_variable(unsigned number);

  // In the order of their opening braces.
  std::vector<Scope> scopes_;
  std::size_t current_ = 0;
  std::size_t opened_ = 0;
  unsigned declared_ = 0;
  // Their types in C++, by name.
  std::map<std::string, std::string> registers_;
  std::string buffers_;
  std::string local_arrays_;
  unsigned local_count_ = 0;
  std::uint64_t local_bytes_ = 0;
  std::uint64_t local_alignment_ = 16;
  std::string copies_in_;
  std::string epilogue_;
};

}  // namespace sil::emulator::translation
