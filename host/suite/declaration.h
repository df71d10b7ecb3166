#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/suite/test.h"

namespace sil::suite {

struct Declaration {
  // Without its dimensions, which need the test's parameters.
  Argument argument;
  std::vector<std::string> dimensions;
};

// Reads `[role] type name[dim]...`. Throws Mistake.
Declaration parse_declaration(std::string_view text);

}  // namespace sil::suite
