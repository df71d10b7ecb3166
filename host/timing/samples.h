#pragma once

#include <span>

#include "host/result/result.h"
#include "host/timing/recorded.h"

namespace sil::timing {

// Flags. The first is of a median that is not known to 1%.
constexpr const char* kUnstable = "unstable";
constexpr const char* kShared = "another process used the GPU";

// There must be a sample.
Estimate estimate_of(std::span<const float> seconds);

// What the user has set of the GPU's speed, as opposed to what follows the load: "MAXN, clocks
// locked at 1300 MHz", "700 W limit". Empty if the machine does not tell.
std::string power_setting_of(const Conditions& conditions);

// What targets must have in common for their results to stand as one run: the device, and if it is
// timed, its power setting.
std::string likeness_of(const TargetInfo& target, bool is_timed);

// `at_start` is of the run, and `during` of these samples.
Sampled summary_of(const Samples& samples, const Conditions& at_start,
                   std::span<const Conditions> during);

}  // namespace sil::timing
