#pragma once

#include <string>
#include <vector>

#include "codegen/syntax/tree.h"

namespace sil::codegen::syntax {

// The functions of a file, of which there is at least one. Throws Refusal.
std::vector<Function> parse(std::string text, const std::string& path);

}  // namespace sil::codegen::syntax
