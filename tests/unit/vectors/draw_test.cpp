#include "host/vectors/draw.h"
#include "common/base/bug.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>

#include "common/base/digest.h"
#include "host/vectors/number.h"

namespace sil::vectors {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr std::size_t kMany = 200000;

Number whole(std::int64_t value) { return value; }

template <class T>
std::vector<T> raw(const Distribution& distribution, Scalar scalar, std::size_t count,
                   std::uint64_t key = 1) {
  std::vector<T> values(count * size_of(scalar) / sizeof(T));
  draw({distribution, key}, {scalar}, std::as_writable_bytes(std::span(values)));
  return values;
}

std::vector<double> drawn(const Distribution& distribution, Scalar scalar, std::size_t count,
                          std::uint64_t key = 1) {
  std::vector<double> values(count);
  convert(scalar, raw<char>(distribution, scalar, count, key).data(), Scalar::f64, values.data(),
          count);
  return values;
}

// Kolmogorov and Smirnov's statistic; above 2 has a chance of 0.07%.
template <class Cumulative>
double misfit(std::vector<double> values, const Cumulative& cumulative) {
  std::sort(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    worst = std::max(worst, std::fabs(cumulative(values[i]) - static_cast<double>(i) / count));
  return worst * std::sqrt(count);
}

TEST(Draw, BitsArePinned) {
  const auto digest = [](const Distribution& distribution) {
    Hasher hasher;
    for (auto scalar = static_cast<int>(Scalar::i16); scalar <= static_cast<int>(Scalar::f64);
         ++scalar) {
      const std::vector<char> bytes =
          raw<char>(distribution, static_cast<Scalar>(scalar), 2000, 42);
      hasher.add({bytes.data(), bytes.size()});
    }
    return hasher.finish().substr(0, 16);
  };
  EXPECT_EQ(digest(Uniform{whole(3), whole(1000)}), "582ec6da8633eb6d");
  EXPECT_EQ(digest(Normal{100, 7, 3}), "4217832ac6d64213");
  EXPECT_EQ(digest(Magnitudes{-8, 4}), "9b3f123c90a19cb4");
  EXPECT_EQ(digest(Permutation{}), "28b13051a63d0e51");
}

TEST(Draw, ANumberDependsOnlyOnItsKeyAndPosition) {
  // The longer is drawn on several threads.
  const auto longer = raw<float>(Normal{}, Scalar::f32, 1000003);
  const auto shorter = raw<float>(Normal{}, Scalar::f32, 100001);
  EXPECT_TRUE(std::equal(shorter.begin(), shorter.end(), longer.begin()));
  EXPECT_NE(raw<float>(Normal{}, Scalar::f32, 4, 1), raw<float>(Normal{}, Scalar::f32, 4, 2));
}

TEST(Draw, FitsItsDistribution) {
  for (const Scalar scalar : {Scalar::f32, Scalar::f64}) {
    EXPECT_LT(
        misfit(drawn(Uniform{-1.0, 3.0}, scalar, kMany), [](double x) { return (x + 1) / 4; }), 2);
    EXPECT_LT(misfit(drawn(Normal{5, 2}, scalar, kMany),
                     [](double x) { return std::erfc((5 - x) / std::sqrt(8.0)) / 2; }),
              2);
    EXPECT_LT(
        misfit(drawn(Magnitudes{-8, 4}, scalar, kMany),
               [](double x) { return 0.5 + std::copysign((std::log2(std::fabs(x)) + 8) / 24, x); }),
        2);
  }
}

TEST(Draw, NumbersAreUncorrelated) {
  const auto values = drawn(Normal{}, Scalar::f32, kMany);
  for (const int lag : {1, 128, 256, 512}) {
    EXPECT_LT(
        std::fabs(std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0)),
        4 * std::sqrt(kMany))
        << lag;
  }
}

TEST(Draw, DoublesUseTheirLastBit) {
  for (const Distribution& distribution :
       {Distribution(Uniform{0.0, 1.0}), Distribution(Normal{})}) {
    const auto bits = raw<std::uint64_t>(distribution, Scalar::f64, 10000);
    EXPECT_NEAR(
        std::count_if(bits.begin(), bits.end(), [](std::uint64_t each) { return each % 2; }), 5000,
        300);
  }
}

TEST(Draw, UniformFloatsStayBelowHiAfterRounding) {
  for (const Scalar scalar : {Scalar::f16, Scalar::bf16, Scalar::f32}) {
    const auto values = drawn(Uniform{0.1, 256.0}, scalar, kMany);
    EXPECT_GE(*std::min_element(values.begin(), values.end()), 0.1);
    EXPECT_LT(*std::max_element(values.begin(), values.end()), 256);
  }
  EXPECT_THAT(drawn(Uniform{0.1, 0.1}, Scalar::f32, 9), Each(double{0.1F}));
}

TEST(Draw, RandomNumbersAreFiniteInTheirType) {
  const auto is_finite = ::testing::Truly([](double x) { return std::isfinite(x); });
  EXPECT_THAT(drawn(Normal{0, 1e5}, Scalar::f16, 1000), Each(is_finite));
  EXPECT_THAT(drawn(Normal{0, DBL_MAX}, Scalar::f64, 1000), Each(is_finite));
  EXPECT_LT(misfit(drawn(Uniform{-DBL_MAX, DBL_MAX}, Scalar::f64, 1000),
                   [](double x) { return x / DBL_MAX / 2 + 0.5; }),
            2);
}

TEST(Draw, UniformIntegersIncludeBothEnds) {
  const auto distinct = [](Number lo, Number hi, Scalar scalar) {
    const auto values = drawn(Uniform{lo, hi}, scalar, 10000);
    return std::set<double>(values.begin(), values.end());
  };
  EXPECT_THAT(distinct(whole(-2), whole(1), Scalar::i16), ElementsAre(-2, -1, 0, 1));
  EXPECT_THAT(distinct(whole(0), whole(1), Scalar::boolean), ElementsAre(0, 1));
  EXPECT_EQ(distinct(whole(-128), whole(127), Scalar::i8).size(), 256);
  const auto top = raw<std::uint64_t>(Uniform{UINT64_MAX - 1, UINT64_MAX}, Scalar::u64, 100);
  EXPECT_THAT(std::set(top.begin(), top.end()), ElementsAre(UINT64_MAX - 1, UINT64_MAX));
  EXPECT_LT(misfit(drawn(Uniform{INT64_MIN, INT64_MAX}, Scalar::i64, 10000),
                   [](double x) { return x * 0x1p-64 + 0.5; }),
            2);
}

TEST(Draw, NormalIntegersAreRoundedAndClamped) {
  const auto values = drawn(Normal{128, 1000}, Scalar::u8, 1000);
  EXPECT_GT(std::count(values.begin(), values.end(), 255), 400);
  EXPECT_GT(std::count(values.begin(), values.end(), 0), 400);
  EXPECT_THAT(drawn(Normal{-2.6, 0}, Scalar::i32, 3), Each(-3));
}

TEST(Draw, HeavyEndsScaleTheFirstAndTheLast) {
  auto plain = drawn(Normal{}, Scalar::f32, 1025);
  plain.front() *= 32;
  plain.back() *= 32;
  EXPECT_EQ(drawn(Normal{0, 1, 32}, Scalar::f32, 1025), plain);
}

TEST(Draw, ConstantsSequencesAndLiterals) {
  EXPECT_THAT(drawn(Constant{1.5}, Scalar::bf16, 1300), Each(1.5));
  EXPECT_THAT(raw<std::int64_t>(Constant{INT64_MAX}, Scalar::i64, 2), Each(INT64_MAX));
  EXPECT_THAT(drawn(Iota{whole(1), whole(-2)}, Scalar::i8, 3), ElementsAre(1, -1, -3));
  EXPECT_EQ(drawn(Iota{1.0, 0.5}, Scalar::f32, 1001).back(), 501);
  const Literal literal = {
      std::make_shared<std::vector<Number>>(std::vector<Number>{whole(2), 0.1, std::nan("")})};
  EXPECT_THAT(drawn(literal, Scalar::f32, 3), ElementsAre(2, double{0.1F}, ::testing::IsNan()));
  EXPECT_THROW(drawn(literal, Scalar::f32, 4), BrokenInvariant);
}

TEST(Draw, EveryPermutationOccurs) {
  std::set<std::vector<double>> orders;
  for (std::uint64_t key = 0; key < 400; ++key)
    orders.insert(drawn(Permutation{}, Scalar::i32, 4, key));
  EXPECT_EQ(orders.size(), 24);
  auto values = drawn(Permutation{}, Scalar::f16, 2000);
  std::sort(values.begin(), values.end());
  EXPECT_EQ(values, drawn(Iota{0.0, 1.0}, Scalar::f64, 2000));
}

TEST(Number, TypesHoldWhatFits) {
  EXPECT_TRUE(holds(Scalar::u8, 255.0));
  EXPECT_FALSE(holds(Scalar::u8, whole(256)));
  EXPECT_FALSE(holds(Scalar::boolean, whole(2)));
  EXPECT_FALSE(holds(Scalar::i32, std::nan("")));
  EXPECT_FALSE(holds(Scalar::i64, 0x1p63));
  EXPECT_TRUE(holds(Scalar::f16, 65519.0));
  EXPECT_FALSE(holds(Scalar::f16, 65520.0));
  EXPECT_TRUE(holds(Scalar::f32, HUGE_VAL));
}

}  // namespace
}  // namespace sil::vectors
