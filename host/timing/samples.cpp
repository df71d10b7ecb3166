#include "host/timing/samples.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "common/numbers/statistics.h"

namespace sil::timing {
namespace {

// NVML's "P0" to "P15" change with the load.
bool is_performance_state(const std::string& mode) {
  return mode.size() > 1 && mode[0] == 'P' &&
         mode.find_first_not_of("0123456789", 1) == std::string::npos;
}

}  // namespace

Estimate estimate_of(std::span<const float> seconds) {
  // In whole nanoseconds, which spares them their false digits.
  const auto at = [&](double share) { return std::round(quantile_of(seconds, share) * 1e9) / 1e9; };
  return {seconds.size(), at(0.5), at(0.75) - at(0.25), at(0.99), at(1), uncertainty_of(seconds)};
}

std::string power_setting_of(const Conditions& conditions) {
  std::vector<std::string> parts;
  if (!conditions.power_mode.empty() && !is_performance_state(conditions.power_mode))
    parts.push_back(conditions.power_mode);
  if (conditions.gpu_min_mhz && conditions.gpu_min_mhz == conditions.gpu_max_mhz)
    parts.push_back(fmt::format("clocks locked at {:.0f} MHz", *conditions.gpu_min_mhz));
  if (conditions.watts_limit)
    parts.push_back(fmt::format("{:.0f} W limit", *conditions.watts_limit));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string likeness_of(const TargetInfo& target, bool is_timed) {
  const std::string power =
      is_timed && target.kind == "gpu" ? power_setting_of(target.conditions) : "";
  return target.device() + (power.empty() ? "" : " at " + power);
}

Sampled summary_of(const Samples& samples, const Conditions& at_start,
                   std::span<const Conditions> during) {
  Sampled sampled{estimate_of(samples.calls)};
  if (!samples.kernels.empty()) sampled.kernels = estimate_of(samples.kernels);
  std::set<std::string> flags;
  if (samples.was_shared) {
    flags.insert(kShared);
  } else if (samples.first_mhz > 0) {
    const auto [low, high] = std::minmax({samples.first_mhz, samples.last_mhz});
    sampled.gpu_mhz = std::round(low);
    if (high > 1.02 * low) flags.insert("the GPU's clock changed");
  }
  for (const Conditions& conditions : during) {
    for (const std::string& cause : conditions.throttled_by) flags.insert("throttled by " + cause);
    if (power_setting_of(conditions) != power_setting_of(at_start))
      flags.insert("the power mode changed");
  }
  if (sampled.call.uncertainty > std::max(0.01 * sampled.call.median, 50e-9))
    flags.insert(kUnstable);
  sampled.flags.assign(flags.begin(), flags.end());
  return sampled;
}

}  // namespace sil::timing
