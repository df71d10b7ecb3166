#pragma once

#include <array>

#include "proto/sil/run.pb.h"

namespace sil::wire {

constexpr std::array<v1::Tool, 4> kSanitizers = {v1::TOOL_MEMCHECK, v1::TOOL_RACECHECK,
                                                 v1::TOOL_INITCHECK, v1::TOOL_SYNCCHECK};

// A sanitizer's is the one that compute-sanitizer knows it by.
constexpr const char* name_of(v1::Tool tool) {
  switch (tool) {
    case v1::TOOL_MEMCHECK: return "memcheck";
    case v1::TOOL_RACECHECK: return "racecheck";
    case v1::TOOL_INITCHECK: return "initcheck";
    case v1::TOOL_SYNCCHECK: return "synccheck";
    case v1::TOOL_COVERAGE: return "coverage";
    case v1::TOOL_DEBUGGER: return "the debugger";
    default: return "no tool";
  }
}

}  // namespace sil::wire
