#pragma once

#include <string_view>
#include <vector>

#include "proto/sil/run.pb.h"

namespace sil::tools {

// What compute-sanitizer wrote, as the first fault of each kind. Their files have no folders.
//
// The result is empty only if the log is whole and clean. One that is cut short, or that says
// anything which is not understood, gives a TOOL_ERROR unless it also shows a fault of the code.
// Any bytes are accepted.
std::vector<v1::Fault> read_sanitizer_log(std::string_view log);

}  // namespace sil::tools
