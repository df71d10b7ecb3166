#pragma once

#include <span>
#include <string>

#include "host/result/result.h"

namespace sil::report {

// A summary for a CI job's page or a pull request, in GitHub's dialect. It stays below the 65,536
// characters of a comment there. Users' text is code in it, and so never markup, a link or a
// mention.
std::string to_markdown(std::span<const RunResult> runs);

}  // namespace sil::report
