#include "host/timing/gate.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "host/result/units.h"
#include "host/timing/samples.h"

namespace sil::timing {
namespace {

constexpr int kConfirmations = 2;
// Another process may only have been starting.
constexpr int kAttemptsAlone = 3;
constexpr double kStandardErrors = 4;

// How far unchanged code may move from one process to the next, which no sample within one shows.
struct Floor {
  double share;
  double seconds;
};

Floor floor_of(const std::string& timer, bool is_sampled) {
  if (timer == timer::kWallClock) return is_sampled ? Floor{0.25, 5e-6} : Floor{0.5, 50e-6};
  if (!is_sampled) return {0.05, 1.5e-6};
  return {0.005, timer == timer::kCupti ? 0.15e-6 : 0.3e-6};
}

std::optional<Slowdown> compare(const Estimate& before, const Estimate& now, Floor floor,
                                double threshold) {
  const double noise = floor.seconds + floor.share * before.median +
                       kStandardErrors * std::hypot(before.uncertainty, now.uncertainty);
  if (now.median - before.median <= std::max(threshold * before.median, noise)) return {};
  return Slowdown{false, before.median, now.median, noise};
}

// What has happened to these samples, but not to the baseline's, that may explain the slowdown.
std::vector<std::string> excuses_for(const Slowdown& slowdown, const Sampled& before,
                                     const Sampled& now, double threshold) {
  std::vector<std::string> excuses;
  for (const std::string& flag : now.flags) {
    if (flag != kUnstable && flag != kShared &&
        std::count(before.flags.begin(), before.flags.end(), flag) == 0)
      excuses.push_back(flag);
  }
  if (!before.gpu_mhz || !now.gpu_mhz || *now.gpu_mhz >= 0.995 * *before.gpu_mhz) return excuses;
  const double at_same_clock = slowdown.now * *now.gpu_mhz / *before.gpu_mhz;
  if (at_same_clock - slowdown.before <= std::max(threshold * slowdown.before, slowdown.noise)) {
    excuses.push_back(fmt::format("the GPU ran at {:.0f} MHz, against {:.0f} MHz in the baseline",
                                  *now.gpu_mhz, *before.gpu_mhz));
  }
  return excuses;
}

Finding finding_for(const Slowdown& slowdown, const CaseResult& before, const CaseResult& now,
                    double threshold, bool was_shared) {
  Finding finding{.kind = FindingKind::slower, .case_id = now.id};
  finding.message = fmt::format(
      "{} {}, against {} in the baseline: {:.1f}% slower, confirmed in {} fresh processes "
      "(threshold {:g}%, noise {})",
      slowdown.is_of_kernels ? "its kernels take" : "it takes", time_text(slowdown.now),
      time_text(slowdown.before), 100 * (slowdown.now / slowdown.before - 1), kConfirmations,
      100 * threshold, time_text(slowdown.noise));
  std::vector<std::string> excuses;
  if (before.sampled && now.sampled)
    excuses = excuses_for(slowdown, *before.sampled, *now.sampled, threshold);
  if (was_shared) excuses.emplace_back(kShared);
  if (excuses.empty()) return finding;
  finding.kind = FindingKind::inconclusive;
  finding.message +=
      fmt::format("; but the machine may be the cause: {}", fmt::join(excuses, "; "));
  return finding;
}

}  // namespace

std::optional<Slowdown> slowdown_of(const CaseResult& before, const CaseResult& now,
                                    const Method& method, double threshold) {
  if (method.timer == timer::kEmulation) return {};
  const Floor floor = floor_of(method.timer, method.is_sampled());
  if (!method.is_sampled()) {
    if (!before.target_seconds || !now.target_seconds) return {};
    return compare({.median = *before.target_seconds}, {.median = *now.target_seconds}, floor,
                   threshold);
  }
  if (!before.sampled || !now.sampled) return {};
  if (before.sampled->kernels && now.sampled->kernels) {
    auto slowdown = compare(*before.sampled->kernels, *now.sampled->kernels,
                            floor_of(timer::kCupti, true), threshold);
    // Work may have moved to the GPU on purpose.
    if (slowdown && !compare(now.sampled->call, before.sampled->call, floor, threshold)) {
      slowdown->is_of_kernels = true;
      return slowdown;
    }
  }
  return compare(before.sampled->call, now.sampled->call, floor, threshold);
}

std::vector<Finding> judge_times(CasePairs cases, const Method& method, double threshold,
                                 const Remeasure& remeasure) {
  const auto slowdown_in = [&](const CasePairs::value_type& pair) {
    return slowdown_of(*pair.first, *pair.second, method, threshold);
  };
  std::set<const CaseResult*> shared;
  for (int round = 0; round <= kConfirmations && !cases.empty(); ++round) {
    CasePairs due = round > 0 ? cases : CasePairs();
    for (int attempt = 0; attempt < kAttemptsAlone && !due.empty(); ++attempt) due = remeasure(due);
    for (const auto& pair : due) shared.insert(pair.second);
    std::erase_if(cases, [&](const auto& pair) { return !slowdown_in(pair); });
  }
  std::multimap<std::pair<Verdict, double>, Finding, std::greater<>> by_gravity;
  for (const auto& pair : cases) {
    const Slowdown slowdown = *slowdown_in(pair);
    Finding finding =
        finding_for(slowdown, *pair.first, *pair.second, threshold, shared.contains(pair.second));
    pair.second->verdict = verdict_of(finding.kind);
    by_gravity.emplace(std::pair(pair.second->verdict, slowdown.now - slowdown.before),
                       std::move(finding));
  }
  std::vector<Finding> findings;
  for (auto& entry : by_gravity) findings.push_back(std::move(entry.second));
  return findings;
}

}  // namespace sil::timing
