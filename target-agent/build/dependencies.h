#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sil::build {

// The files that a make rule, as `-MD` writes it, depends on.
std::vector<std::string> prerequisites_of(std::string_view rule);

// Changes whenever the file does. Empty if it does not exist.
std::string stamp_of(const std::filesystem::path& file);

}  // namespace sil::build
