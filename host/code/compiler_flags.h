#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/code/build.h"
#include "host/source/preprocess.h"

namespace sil::code {

// What flags, as nvcc spells them, say to the preprocessor.
struct CompilerFlags {
  // Of -I, which an agent on another machine must be told apart.
  std::vector<std::filesystem::path> folders;
  // All flags but those.
  std::vector<std::string> without_folders;
  // Of -isystem, but for the system's own, which each machine has for itself.
  std::vector<std::filesystem::path> system_folders;
  // -D, -U and -include, as g++ spells them.
  std::vector<std::string> for_preprocessor;
};

CompilerFlags sort_flags(const std::vector<std::string>& flags);

// One of the build's sources, as it would be preprocessed. `macros` are more arguments,
// which the build's own override.
source::Unit unit_of(const Build& build, const std::filesystem::path& source,
                     std::vector<std::string> macros = {});

}  // namespace sil::code
