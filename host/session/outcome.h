#pragma once

#include <map>
#include <string>

#include "host/data/array.h"
#include "host/result/coverage.h"
#include "host/result/result.h"

namespace sil::session {

// The `problem` of a result while its run goes on, and so of one whose process was killed.
constexpr const char* kUnfinished = "the run did not finish";
// That of a run which was stopped.
constexpr const char* kInterrupted = "interrupted";

// A test's outputs, by their names. The parts of a complex number, and the lanes of a vector type,
// are the last axis.
using Outputs = std::map<std::string, data::Array>;

struct Outcome {
  RunResult result;
  // With Tool::coverage: that of the finished tests.
  Coverage coverage;
  // With Arrays::returned: for each test that passed, by its name.
  std::map<std::string, Outputs> outputs;

  [[nodiscard]] bool reached_target() const { return !result.target.kind.empty(); }
};

}  // namespace sil::session
