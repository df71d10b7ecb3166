#pragma once

#include <array>
#include <string>
#include <vector>

#include "host/report/text.h"

namespace sil::report {

using TimingRow = std::array<std::string, 8>;
inline const TimingRow kTimingHeadings = {"case",  "median",    "spread",  "p99",
                                          "worst", "bandwidth", "kernels", "baseline"};

// Printable cells, for a case that was sampled. Those that don't apply are empty.
TimingRow timing_row(const TestResult& test, const CaseResult& result);

// A test's samples, its method, its kernels and its bottlenecks, as printable lines. None if it was
// neither sampled nor traced.
std::vector<std::string> timing_lines(const TestResult& test, const Style& style);

}  // namespace sil::report
