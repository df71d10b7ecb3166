#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sil::build {

// The files that a make rule, as `-MD` writes it, depends on.
std::vector<std::string> prerequisites_of(std::string_view rule);

// The files that a GNU linker's map says were loaded.
std::vector<std::string> loaded_in(const std::string& map);

// Changes whenever the file does. Empty if it does not exist.
std::string stamp_of(const std::filesystem::path& file);

// By file.
using Stamps = std::map<std::string, std::string>;

// Nothing if one of the files was edited since `started`, or is missing: it may have been removed,
// or misspelt by the tool that listed it.
std::optional<Stamps> stamps_if_unchanged(const std::set<std::string>& files,
                                          std::filesystem::file_time_type started);

}  // namespace sil::build
