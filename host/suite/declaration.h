#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/suite/test.h"

namespace sil::suite {

// The structs of a suite file, by name.
using Records = std::map<std::string, std::shared_ptr<const Record>, std::less<>>;

struct Declaration {
  // Without its place among a test's arguments.
  Declared declared;
  // They need the test's parameters.
  std::vector<std::string> dimensions;
};

// Reads `[role] type name[dim]...`, where an array has a role and nothing else has. Throws Mistake.
Declaration parse_declaration(std::string_view text, const Records& records);

// Reads `type name[dim]...`. Throws Mistake.
Declaration parse_field(std::string_view text, const Records& records);

bool is_built_in_type(std::string_view name);

}  // namespace sil::suite
