#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sil::os {

// The files that a make rule, as a compiler's `-MD` writes it, depends on.
std::vector<std::string> prerequisites_of(std::string_view rule);

}  // namespace sil::os
