#include "host/vectors/random.h"

#include <Random123/threefry.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "common/numbers/vectorised.h"

namespace sil::vectors {
namespace {

// Threefry4x32 passes BigCrush with this many, by its authors' tests. It only adds, rotates and
// xors, so it vectorises better than Philox, which multiplies.
constexpr unsigned kRounds = 12;
constexpr std::uint64_t kOne = std::bit_cast<std::uint64_t>(1.0);

constexpr std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
constexpr std::uint32_t high(std::uint64_t value) { return low(value >> 32); }

SIL_VECTORISED void random_words(BlockId id, std::uint32_t part, Block<std::uint32_t>& out) {
  constexpr std::size_t kQuarter = kBlockSize / 4;
  const threefry4x32_key_t key = {{low(id.key), high(id.key), 0, 0}};
  for (std::uint32_t i = 0; i < kQuarter; ++i) {
    const threefry4x32_ctr_t words =
        threefry4x32_R(kRounds, {{i, part, low(id.number), high(id.number)}}, key);
    for (std::size_t j = 0; j < 4; ++j) out[j * kQuarter + i] = words.v[j];
  }
}

SIL_VECTORISED void random_long_words(BlockId id, Block<std::uint64_t>& out) {
  alignas(64) Block<std::uint32_t> upper;
  alignas(64) Block<std::uint32_t> lower;
  random_words(id, 0, upper);
  random_words(id, 1, lower);
  for (std::size_t i = 0; i < kBlockSize; ++i) out[i] = std::uint64_t{upper[i]} << 32 | lower[i];
}

// Coefficients run from the highest power down.
template <class... Rest>
[[gnu::always_inline]] inline double polynomial(double x, double sum, Rest... rest) {
  ((sum = sum * x + rest), ...);
  return sum;
}

// The series below are good to about 1e-9, which no test of a distribution can tell from exact.

// Of a positive normal number.
[[gnu::always_inline]] inline double logarithm(double x) {
  constexpr auto kRootHalf = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto kTwoTo52 = std::bit_cast<std::uint64_t>(0x1p52);
  // x = m * 2^exponent, with m from sqrt(1/2) to sqrt(2).
  const std::uint64_t shifted = std::bit_cast<std::uint64_t>(x) + (kOne - kRootHalf);
  const double exponent = std::bit_cast<double>(kTwoTo52 | shifted >> 52) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>((shifted & ((1ULL << 52) - 1)) + kRootHalf);
  const double z = (m - 1) / (m + 1);
  return exponent * std::numbers::ln2 +
         z * polynomial(z * z, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0);
}

[[gnu::always_inline]] inline double power_of_two(double x) {
  // The addition leaves the nearest integer in the low bits.
  const double shifted = x + 0x1.8p52;
  const double rest = (x - (shifted - 0x1.8p52)) * std::numbers::ln2;
  return std::bit_cast<double>(kOne + (std::bit_cast<std::uint64_t>(shifted) << 52)) *
         polynomial(rest, 1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5,
                    1.0, 1.0);
}

}  // namespace

SIL_VECTORISED void random_integers(BlockId id, std::uint64_t largest, Block<std::uint64_t>& out) {
  // With 32 bits, some values are likelier than others by at most 2^-12.
  if (largest < 1U << 20) {
    alignas(64) Block<std::uint32_t> words;
    random_words(id, 0, words);
    const std::uint32_t count = low(largest) + 1;
    for (std::size_t i = 0; i < kBlockSize; ++i) out[i] = std::uint64_t{words[i]} * count >> 32;
    return;
  }
  random_long_words(id, out);
  const __uint128_t count = __uint128_t{largest} + 1;
  for (std::uint64_t& value : out) value = static_cast<std::uint64_t>(value * count >> 64);
}

SIL_VECTORISED void random_units(BlockId id, Bits bits, Block<double>& out) {
  if (bits == Bits::k32) {
    alignas(64) Block<std::uint32_t> words;
    random_words(id, 0, words);
    for (std::size_t i = 0; i < kBlockSize; ++i) {
      out[i] = static_cast<std::int32_t>(words[i]) * 0x1p-32 + (0.5 + 0x1p-33);
    }
    return;
  }
  alignas(64) Block<std::uint64_t> words;
  random_long_words(id, words);
  for (std::size_t i = 0; i < kBlockSize; ++i) {
    // The last 12 bits fill the places that a small result has to spare.
    const double coarse = std::bit_cast<double>(kOne | words[i] >> 12) - 1;
    const double fine = std::bit_cast<double>(kOne | (words[i] << 52 >> 12)) - (1 - 0x1p-13);
    out[i] = std::min(coarse + fine * 0x1p-52, 1 - 0x1p-53);
  }
}

// Box and Muller's method.
SIL_VECTORISED void random_normals(BlockId id, Bits bits, Block<double>& out) {
  constexpr std::size_t kHalf = kBlockSize / 2;
  random_units(id, bits, out);
  for (std::size_t i = 0; i < kHalf; ++i) {
    const double half_angle = (out[kHalf + i] - 0.5) * std::numbers::pi;
    const double square = half_angle * half_angle;
    const double sine =
        half_angle * polynomial(square, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880,
                                -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1.0);
    const double cosine = polynomial(square, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
                                     1.0 / 40320, -1.0 / 720, 1.0 / 24, -0.5, 1.0);
    const double radius = std::sqrt(-2 * logarithm(out[i]));
    out[i] = radius * ((cosine - sine) * (cosine + sine));
    out[kHalf + i] = radius * (2 * sine * cosine);
  }
}

SIL_VECTORISED void random_magnitudes(BlockId id, Bits bits, double lo, double hi,
                                      Block<double>& out) {
  random_units(id, bits, out);
  for (double& value : out) {
    const double centred = 2 * value - 1;
    value = std::copysign(power_of_two(lo + (hi - lo) * std::fabs(centred)), centred);
  }
}

std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const threefry4x32_ctr_t words =
      threefry4x32_R(kRounds, {{low(first), high(first), low(second), high(second)}}, {});
  return std::uint64_t{words.v[0]} << 32 | words.v[1];
}

}  // namespace sil::vectors
