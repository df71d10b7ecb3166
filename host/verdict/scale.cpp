#include "host/verdict/scale.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cfloat>
#include <mutex>

#include "common/base/parallel.h"
#include "common/numbers/vectorised.h"

namespace sil::verdict {
namespace {

// Sentinels are at least 2^20, and 2^12 times the next smaller number.
constexpr int kSentinelExponent = 20;
constexpr int kSentinelGap = 12;

struct Sums {
  double largest = 0;
  double squares = 0;
  double counted = 0;
  double nans = 0;

  void add(const Sums& other) {
    largest = std::max(largest, other.largest);
    squares += other.squares;
    counted += other.counted;
    nans += other.nans;
  }
};

SIL_VECTORISED Sums sum_block(const double* values, std::size_t count, double ceiling,
                              double unit) {
  double largest = 0;
  double squares = 0;
  double counted = 0;
  double nans = 0;
#pragma omp simd reduction(max : largest) reduction(+ : squares, counted, nans)
  for (std::size_t i = 0; i < count; ++i) {
    const double magnitude = std::fabs(values[i]);
    const double kept = magnitude <= ceiling ? magnitude : 0;
    largest = kept > largest ? kept : largest;
    squares += (kept * unit) * (kept * unit);
    counted += magnitude <= ceiling ? 1 : 0;
    nans += magnitude <= INFINITY ? 0 : 1;
  }
  return {largest, squares, counted, nans};
}

Sums sum(const Tensor& tensor, double ceiling, double unit) {
  std::vector<Sums> pieces(tensor.count() / kPieceNumbers + 1);
  parallel_for(tensor.count(), kPieceNumbers, [&](std::size_t begin, std::size_t end) {
    std::array<double, kBlockNumbers> buffer;
    for (std::size_t first = begin; first < end; first += kBlockNumbers) {
      const std::size_t count = std::min(kBlockNumbers, end - first);
      pieces[begin / kPieceNumbers].add(
          sum_block(tensor.read(first, std::span(buffer).first(count)), count, ceiling, unit));
    }
  });
  Sums total;
  for (const Sums& piece : pieces) total.add(piece);
  return total;
}

double sentinel_ceiling(const Tensor& tensor, double largest) {
  // Bit N: some number has the biased exponent N.
  std::bitset<2048> present;
  std::mutex mutex;
  parallel_for(tensor.count(), kPieceNumbers, [&](std::size_t begin, std::size_t end) {
    std::bitset<2048> seen;
    std::vector<double> buffer(end - begin);
    for (const double value : std::span(tensor.read(begin, buffer), buffer.size())) {
      seen[std::bit_cast<std::uint64_t>(value) >> 52 & 2047] = true;
    }
    const std::scoped_lock lock(mutex);
    present |= seen;
  });
  double ceiling = INFINITY;
  int above = std::ilogb(largest);
  for (int exponent = above - 1; exponent > -1023 && above >= kSentinelExponent; --exponent) {
    if (!present[exponent + 1023]) continue;
    if (above - exponent > kSentinelGap) ceiling = std::ldexp(1.0, exponent + 1);
    above = exponent;
  }
  return ceiling;
}

}  // namespace

double Scale::unit_for(double magnitude) {
  return magnitude == 0 ? 1 : std::ldexp(1.0, std::clamp(-std::ilogb(magnitude), -1000, 1000));
}

Scale scale_of(const Tensor& tensor) {
  Sums sums = sum(tensor, DBL_MAX, 1);
  Scale scale{.largest = sums.largest, .nans = static_cast<std::size_t>(sums.nans)};
  if (std::ilogb(scale.largest) >= kSentinelExponent) {
    scale.ceiling = sentinel_ceiling(tensor, scale.largest);
  }
  const double kept = std::min(scale.largest, scale.ceiling);
  const bool squares_are_safe = kept == 0 || (kept > 0x1p-400 && kept < 0x1p400);
  const double unit = squares_are_safe ? 1 : Scale::unit_for(kept);
  if (unit != 1 || kept < scale.largest) sums = sum(tensor, kept, unit);
  if (sums.counted > 0) scale.rms = std::sqrt(sums.squares / sums.counted) / unit;
  return scale;
}

}  // namespace sil::verdict
