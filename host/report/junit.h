#pragma once

#include <span>
#include <string>

#include "host/result/result.h"

namespace sil::report {

// A testsuite for each suite file and a testcase for each test. A run that is incomplete, or in
// which no test ran, gets one more testcase with an error, so that it never looks green.
std::string to_junit(std::span<const RunResult> runs);
inline std::string to_junit(const RunResult& run) { return to_junit({&run, 1}); }

}  // namespace sil::report
