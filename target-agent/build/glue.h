#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/source_tree.h"
#include "target-agent/build/toolchain.h"

namespace sil::build {

// Compilers blame generated code under this name.
constexpr std::string_view kGlueName = "(function named in the suite)";

enum class GlueForm { host_functions, cubin, references, none };

// Writes the units that include the request's sources, unchanged, and export its functions.
// Throws std::invalid_argument for a name, type or define that would not stay on its line.
std::vector<Unit> write_units(const v1::BuildRequest& request, const SourceTree& tree,
                              GlueForm form, const std::filesystem::path& folder);

}  // namespace sil::build
