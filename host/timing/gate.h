#pragma once

#include <functional>
#include <optional>

#include "host/timing/baseline.h"

// Whether a case has become slower.
namespace sil::timing {

constexpr double kDefaultThreshold = 0.02;

struct Slowdown {
  // Of an entry's kernels, rather than of its whole call.
  bool is_of_kernels = false;
  double before = 0;
  double now = 0;
  double noise = 0;
};

// If it is both past `threshold`, a share of the earlier time, and beyond the noise. Both cases
// were timed by `method`.
std::optional<Slowdown> slowdown_of(const CaseResult& before, const CaseResult& now,
                                    const Method& method, double threshold);

// Times the cases again, in a fresh process, and leaves the new figures in them. Returns those
// during which another process used the GPU.
using Remeasure = std::function<CasePairs(const CasePairs&)>;

// Judges each case whose slowdown shows again each time that it is remeasured: as `slower`, or as
// `inconclusive` if the machine may be the cause. Returns their findings, the gravest first.
std::vector<Finding> judge_times(CasePairs cases, const Method& method, double threshold,
                                 const Remeasure& remeasure);

}  // namespace sil::timing
