#pragma once

#include "host/result/result.h"

namespace sil::report {

// How much of one test is kept.
struct Room {
  std::size_t cases = 0;
  std::size_t spans = 0;
};

// A copy that looks much the same in a chart. It keeps the cases that did not pass, those with the
// worst errors and times, and others spread evenly; the longest spans; and the slowest step of each
// stretch, in one case. With no room for cases, only its first finding is left.
TestResult thinned(const TestResult& test, Room room);

}  // namespace sil::report
