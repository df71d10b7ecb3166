#pragma once

#include <span>
#include <string>

#include "host/result/result.h"

namespace sil::report {

// One page of less than 5 MB that needs nothing else. Its scripts and style are read from the
// installation, so it throws std::system_error if that is damaged.
std::string to_html(std::span<const RunResult> runs);

}  // namespace sil::report
