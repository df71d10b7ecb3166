#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sil {

// A 16-bit IEEE-style number. It converts and does no arithmetic; conversions are free of branches,
// so loops over them vectorise.
template <int kFractionBits>
class SmallFloat {
 public:
  SmallFloat() = default;

  // Rounds to nearest, ties to even.
  explicit SmallFloat(double value) {
    const std::uint64_t wide = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t magnitude = wide & ~kWideSign;
    const std::uint64_t half_way = (1ULL << (kDropped - 1)) - 1 + ((magnitude >> kDropped) & 1);
    const std::uint64_t normal = (magnitude - kRebias + half_way) >> kDropped;
    // The addition leaves the rounded subnormal in the low bits of the sum.
    const std::uint64_t subnormal =
        std::bit_cast<std::uint64_t>(std::fabs(value) + std::bit_cast<double>(kSubnormalShift)) -
        kSubnormalShift;
    std::uint64_t result = magnitude < kSmallestNormal ? subnormal : std::min(normal, kInfinity);
    result = magnitude > kWideInfinity ? kInfinity | 1U << (kFractionBits - 1) : result;
    bits_ = static_cast<std::uint16_t>(result | (wide & kWideSign) >> 48);
  }

  explicit operator double() const {
    const std::uint64_t magnitude = bits_ & 0x7FFFU;
    const std::uint64_t shifted = magnitude << kDropped;
    const double subnormal =
        std::bit_cast<double>(kSubnormalShift + magnitude) - std::bit_cast<double>(kSubnormalShift);
    std::uint64_t wide = magnitude >= kInfinity ? shifted | kWideInfinity : shifted + kRebias;
    wide = magnitude < 1U << kFractionBits ? std::bit_cast<std::uint64_t>(subnormal) : wide;
    return std::bit_cast<double>(wide | static_cast<std::uint64_t>(bits_ & 0x8000U) << 48);
  }

 private:
  static constexpr int kDropped = 52 - kFractionBits;
  static constexpr std::uint64_t kBias = (1U << (14 - kFractionBits)) - 1;
  static constexpr std::uint64_t kInfinity = (2 * kBias + 1) << kFractionBits;
  static constexpr std::uint64_t kWideSign = 1ULL << 63;
  static constexpr std::uint64_t kWideInfinity = 0x7FFULL << 52;
  static constexpr std::uint64_t kRebias = (1023 - kBias) << 52;
  static constexpr std::uint64_t kSmallestNormal = kRebias + (1ULL << 52);
  // The double whose last place is worth this type's smallest subnormal.
  static constexpr std::uint64_t kSubnormalShift = (1024 - kBias + kDropped) << 52;

  std::uint16_t bits_;
};

using Half = SmallFloat<10>;
using Bfloat16 = SmallFloat<7>;

}  // namespace sil
