#pragma once

#include <optional>

#include "host/suite/test.h"

namespace sil::v1 {
class Case;
class Run;
class RunResult;
}  // namespace sil::v1

// A test's `allow`. The CPU target is told of it, so that its detectors go on after a waived
// finding, which then hides no other.
namespace sil::target {

struct RunResult;

// Its index among the test's.
std::optional<unsigned> waiver_of(const Finding& finding, const suite::Test& test);

// On a GPU, an array whose overruns are waived also loses its unmapped pages.
void tell_waivers(const suite::Test& test, const v1::Case& request, v1::Run& run);

// Moves the waived faults of a run that has completed to its `waived`.
void apply_waivers(const v1::Run& run, const v1::RunResult& told, RunResult& result);

}  // namespace sil::target
