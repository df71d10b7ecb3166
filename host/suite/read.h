#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "host/suite/code_rules.h"
#include "host/suite/document.h"
#include "host/suite/test.h"

namespace sil::suite {

// The tests in the text of one suite, which messages call `name` and whose paths start at the
// absolute `folder`. Throws InputError.
std::vector<Test> read_suite(std::string_view text, const std::string& name,
                             const std::filesystem::path& folder, const CodeRules& rules,
                             const Additions& additions = {});

// The test in a table that was made in memory. It need not have a judge. Throws InputError.
Test read_call(const Node& table, Test::Origin origin, const std::filesystem::path& folder,
               const CodeRules& rules, const Additions& additions);

}  // namespace sil::suite
