#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/cxx/tokens.h"

// The functions, types and constants in the outline of a preprocessed source, with the details
// that a suite needs. The compiler checks whatever is made of them.
namespace sil::init {

// A parameter, a field or a variable.
struct Declarator {
  // "unsigned int", "coder::array<float,2U>".
  std::string type;
  // Empty if it has none.
  std::string name;
  bool is_const = false;
  unsigned pointers = 0;
  bool is_reference = false;
  // Each may be empty.
  std::vector<std::string> extents;
  // What follows `=`.
  std::string value;
};

struct Function {
  // With its namespaces.
  std::string name;
  bool is_kernel = false;
  // It can be called from the host, and from another file.
  bool is_public = false;
  bool is_on_device = false;
  Declarator result;
  std::vector<Declarator> parameters;
  std::vector<Declarator> template_parameters;
  std::string launch_bound;
  // Without its braces.
  cxx::Tokens body;

  [[nodiscard]] std::string bare_name() const { return name.substr(name.rfind(':') + 1); }
  // Whether its body has these tokens in a row.
  [[nodiscard]] bool has(cxx::Texts words) const { return body.search(words) < body.code.size(); }
};

// All but functions go by their bare names.
struct Inventory {
  // The tokens of the functions point into it.
  std::shared_ptr<const std::string> text;
  // Definitions only.
  std::vector<Function> functions;
  std::map<std::string, Declarator> aliases;
  // Nothing for a class that is more than its fields.
  std::map<std::string, std::optional<std::vector<Declarator>>> structs;
  std::map<std::string, std::string> constants;
  // __constant__ and __device__.
  std::vector<Declarator> symbols;
};

// Takes any bytes.
Inventory inventory_of(std::string_view text);

}  // namespace sil::init
