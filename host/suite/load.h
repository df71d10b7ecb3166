#pragma once

#include <filesystem>
#include <vector>

#include "host/suite/code_rules.h"
#include "host/suite/test.h"

namespace sil::suite {

// Whether a search of its folder finds it.
bool is_named_as_suite(const std::filesystem::path& file);

// The tests of the suites at `paths`, in order. A path is a suite file, or a folder that is
// searched for sil.toml and *.sil.toml. Throws InputError for the first mistake, and for a folder
// that holds no suite.
std::vector<Test> load(const std::vector<std::filesystem::path>& paths, const CodeRules& rules,
                       const Additions& additions = {});

}  // namespace sil::suite
