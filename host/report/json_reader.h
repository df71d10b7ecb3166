#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/result/result.h"

namespace sil::report {

// The runs in what to_json() wrote, one for each target. Throws InputError, which starts with
// `name`.
std::vector<RunResult> runs_from_json(std::string_view text, const std::string& name);

}  // namespace sil::report
