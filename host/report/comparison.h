#pragma once

#include <cstddef>
#include <string>

#include "host/result/result.h"

namespace sil::report {

struct Comparison {
  // A line for each test of either run: verdicts, worst errors and times.
  std::string text;
  // Tests that only one run has, or whose verdicts differ, for the test or for a case of it.
  std::size_t disagreements = 0;
};

// The names say where each came from, such as its file.
Comparison compare_runs(const RunResult& first, const std::string& first_name,
                        const RunResult& second, const std::string& second_name);

}  // namespace sil::report
