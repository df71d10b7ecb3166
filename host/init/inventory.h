#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/cxx/tokens.h"
#include "host/init/declarator.h"

// The functions, types and constants in the outline of a preprocessed source, with the details
// that a suite needs. The compiler checks whatever is made of them.
namespace sil::init {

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
  // Where it is defined. The file is empty if the text has no line markers.
  std::string file;
  unsigned line = 0;
  bool is_static = false;
  // Of a constructor: each field, with the expression that it starts as.
  std::vector<std::pair<std::string, std::string>> initialisers;
  // Of a member: its class, as `name` spells it.
  std::string owner;

  [[nodiscard]] std::string bare_name() const { return name.substr(name.rfind(':') + 1); }
  // Whether its body has these tokens in a row.
  [[nodiscard]] bool has(cxx::Texts words) const { return body.search(words) < body.code.size(); }
};

// What a class has beside its fields.
struct ClassMembers {
  std::vector<Declarator> template_parameters;
  std::map<std::string, std::string> constants;
  // The parameters of each.
  std::vector<std::vector<Declarator>> constructors;
  // The functions that others may call.
  std::set<std::string> public_functions;
};

// All but functions go by their bare names.
struct Inventory {
  // The tokens of the functions point into it.
  std::shared_ptr<const std::string> text;
  // Definitions only.
  std::vector<Function> functions;
  // Their indices, by their bare names.
  std::multimap<std::string, std::size_t> by_name;
  // Member functions and specialisations, which are not among `functions`.
  std::vector<Function> members;
  std::map<std::string, ClassMembers> classes;
  // The enumerators, as code outside the enum's namespace spells them.
  std::map<std::string, std::vector<std::string>> enums;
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
