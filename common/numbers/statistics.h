#pragma once

#include <span>

// Of timing samples. A worker stops by the same figures that the host then reports.
namespace sil {

// The least sample that `share` of them do not exceed. There must be one.
double quantile_of(std::span<const float> samples, double share);

inline double median_of(std::span<const float> samples) { return quantile_of(samples, 0.5); }

// The standard error of the median, from the medians of ten stretches of the samples. So a drift
// counts, although more samples would average noise away.
double uncertainty_of(std::span<const float> samples);

// Whether the median is known to 0.2% or to 10 ns.
bool is_stable(std::span<const float> samples);

}  // namespace sil
