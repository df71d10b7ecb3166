#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "host/suite/test.h"

namespace sil::suite {

// The structs of a suite file, by name.
using Records = std::map<std::string, std::shared_ptr<const Record>, std::less<>>;

// Gives the enum that the source has by this name, or null. Throws Mistake.
using EnumFinder = std::function<std::shared_ptr<const Enum>(const std::string& name)>;

struct Declaration {
  // Without its place among a test's arguments.
  Declared declared;
  // They need the test's parameters.
  std::vector<std::string> dimensions;
  // Of a field. The rest describes what it points to, which for void is bytes.
  bool is_pointer = false;
  // As a Record::Field has it.
  std::string emx_type;
};

// Reads `[role] type name[dim]...`, where an array has a role and nothing else has, or
// `type* name = nullptr`. Throws Mistake.
Declaration parse_declaration(std::string_view text, const Records& records,
                              const EnumFinder& find_enum = {});

// Reads `type name[dim]...` or `type* name`. Throws Mistake.
Declaration parse_field(std::string_view text, const Records& records);

bool is_built_in_type(std::string_view name);

}  // namespace sil::suite
