#pragma once

#include <string>

#include "host/result/result.h"

namespace sil::report {

// The document that docs/results.md describes. Always valid UTF-8.
std::string to_json(const RunResult& run);

}  // namespace sil::report
