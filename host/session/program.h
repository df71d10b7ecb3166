#pragma once

#include <string>
#include <vector>

#include "host/session/call.h"

namespace sil::session {

// A whole program, with its own main(). It passes if it ends with status 0 and no check finds
// anything. Each of its runs gets a new process, and its case keeps what it has printed.
struct Program {
  // Paths start at the current folder.
  std::vector<std::string> sources;
  std::vector<std::string> arguments;
  // As a suite's keys of these names.
  std::vector<std::string> flags;
  std::vector<std::string> libraries;
  std::string timeout = "10min";
};

// It runs in `folder`, or if that is empty, wherever the target's workers do.
Call call_of(const Program& program, const std::string& folder);

}  // namespace sil::session
