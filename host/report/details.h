#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "host/report/text.h"
#include "host/result/result.h"

namespace sil::report {

// How much is shown. What is left out is counted.
struct Detail {
  std::size_t findings;
  // Of one message, and of what one case printed.
  std::size_t lines;
};

// A test's findings, its notes and the command that repeats it, as printable lines.
std::vector<std::string> details_of(const TestResult& test, const Style& style, Detail detail);

}  // namespace sil::report
