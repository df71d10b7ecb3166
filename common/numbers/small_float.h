#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sil {

// What a finite number becomes when it is too large for a SmallFloat.
enum class Overflow { to_infinity, saturates };

// An IEEE-style number that is stored in `Bits`. It converts and does no arithmetic; conversions
// are free of branches, so loops over them vectorise.
//
// A type without infinities uses its highest exponent for numbers too, and keeps only the pattern
// of all ones for NaN. An infinity then becomes its largest number.
template <class Bits, int kFractionBits, Overflow kOverflow = Overflow::to_infinity,
          bool kHasInfinity = true>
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
    std::uint64_t result = magnitude < kSmallestNormal ? subnormal : std::min(normal, kTooLarge);
    if constexpr (kHasInfinity && kOverflow == Overflow::saturates)
      result = magnitude == kWideInfinity ? kFirstNonFinite : result;
    result = magnitude > kWideInfinity ? kFirstNonFinite | 1U << (kFractionBits - 1) : result;
    bits_ = static_cast<Bits>(result | (wide & kWideSign) >> (64 - kBits));
  }

  explicit operator double() const {
    const std::uint64_t magnitude = bits_ & (kSign - 1);
    const std::uint64_t shifted = magnitude << kDropped;
    const double subnormal =
        std::bit_cast<double>(kSubnormalShift + magnitude) - std::bit_cast<double>(kSubnormalShift);
    std::uint64_t wide = magnitude >= kFirstNonFinite ? shifted | kWideInfinity : shifted + kRebias;
    wide = magnitude < 1U << kFractionBits ? std::bit_cast<std::uint64_t>(subnormal) : wide;
    return std::bit_cast<double>(wide | (bits_ & kSign) << (64 - kBits));
  }

 private:
  static_assert(kHasInfinity || kOverflow == Overflow::saturates);

  static constexpr int kBits = 8 * sizeof(Bits);
  static constexpr int kDropped = 52 - kFractionBits;
  static constexpr std::uint64_t kSign = 1ULL << (kBits - 1);
  static constexpr std::uint64_t kBias = (1U << (kBits - 2 - kFractionBits)) - 1;
  // The infinity, or else the NaN.
  static constexpr std::uint64_t kFirstNonFinite =
      kHasInfinity ? (2 * kBias + 1) << kFractionBits : kSign - 1;
  static constexpr std::uint64_t kTooLarge =
      kOverflow == Overflow::saturates ? kFirstNonFinite - 1 : kFirstNonFinite;
  static constexpr std::uint64_t kWideSign = 1ULL << 63;
  static constexpr std::uint64_t kWideInfinity = 0x7FFULL << 52;
  static constexpr std::uint64_t kRebias = (1023 - kBias) << 52;
  static constexpr std::uint64_t kSmallestNormal = kRebias + (1ULL << 52);
  // The double whose last place is worth this type's smallest subnormal.
  static constexpr std::uint64_t kSubnormalShift = (1024 - kBias + kDropped) << 52;

  Bits bits_;
};

using Half = SmallFloat<std::uint16_t, 10>;
using Bfloat16 = SmallFloat<std::uint16_t, 7>;
// They saturate, as the constructors of CUDA's types do.
using Fp8E4m3 = SmallFloat<std::uint8_t, 3, Overflow::saturates, /*kHasInfinity=*/false>;
using Fp8E5m2 = SmallFloat<std::uint8_t, 2, Overflow::saturates>;

}  // namespace sil
