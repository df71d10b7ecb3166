#pragma once

#include <string>

#include "host/result/coverage.h"

namespace sil::report {

// A tracefile, as genhtml reads it.
std::string to_lcov(const Coverage& coverage);

// "Coverage: 9 of 10 lines (90.0%), 3 of 4 branches (75.0%)".
std::string summary_of(const Coverage& coverage);

}  // namespace sil::report
