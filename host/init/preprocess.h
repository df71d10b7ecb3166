#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sil::init {

// The user's own part of a source, as the host compiler's preprocessor gives it: headers that are
// neither beside it nor in `folders` count as empty. `defines` are "NAME=VALUE". Throws InputError.
std::string preprocessed(const std::filesystem::path& source,
                         const std::vector<std::filesystem::path>& folders,
                         const std::vector<std::string>& defines);

}  // namespace sil::init
