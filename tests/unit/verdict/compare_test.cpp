#include "host/verdict/compare.h"

#include <gmock/gmock.h>

#include <cfloat>
#include <cstring>
#include <random>

#include "host/verdict/unwritten.h"

namespace sil::verdict {
namespace {

class Comparing : public ::testing::Test {
 protected:
  Tensor of(const std::vector<double>& values, Scalar scalar = Scalar::f64) {
    Tensor tensor(arena_, scalar, values.size());
    convert(Scalar::f64, values.data(), scalar, tensor.at(0), values.size());
    return tensor;
  }

  bool passes(double got, double want, const Bound& bound, Scalar scalar = Scalar::f32) {
    const Tensor wanted = of({want});
    return compare(of({got}, scalar), wanted, scale_of(wanted), bound).failures == 0;
  }

  os::SharedArena arena_{1 << 26};
};

TEST_F(Comparing, SpecialValuesMatchOnlyTheirLike) {
  const std::vector<double> values = {NAN, INFINITY, -INFINITY, 0, 1};
  for (std::size_t got = 0; got < values.size(); ++got) {
    for (std::size_t want = 0; want < values.size(); ++want) {
      EXPECT_EQ(passes(values[got], values[want], {0.1, 0.1, 1}), got == want) << got << want;
    }
  }
  EXPECT_TRUE(passes(-0.0, 0.0, {}));
  EXPECT_FALSE(passes(NAN, 1, {INFINITY}));
}

TEST_F(Comparing, InfinityMatchesWhatTheOutputsTypeRoundsToIt) {
  EXPECT_TRUE(passes(INFINITY, 65520, {}, Scalar::f16));
  EXPECT_FALSE(passes(INFINITY, 65504, {}, Scalar::f16));
  EXPECT_FALSE(passes(-INFINITY, 1e39, {}));
  EXPECT_FALSE(passes(INFINITY, 1, {1e300}));
  EXPECT_FALSE(passes(INFINITY, DBL_MAX, {}, Scalar::f64));
}

TEST_F(Comparing, WideIntegersKeepAllTheirBits) {
  const Tensor got(arena_, Scalar::u64, 1);
  const Tensor want(arena_, Scalar::u64, 1);
  std::memset(got.at(0), 0xFF, 8);
  std::memset(want.at(0), 0xFF, 8);
  *got.at(0) = std::byte{0xFD};
  EXPECT_EQ(compare(got, want, scale_of(want), {1}).failures, 1);
  EXPECT_EQ(compare(got, want, scale_of(want), {2}).failures, 0);
}

TEST_F(Comparing, AgreesWithAPlainLoopAtAnyLength) {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  for (const std::size_t count : {1, 7, 511, 513, 32769, 300001}) {
    std::vector<double> want(count);
    std::vector<double> got(count);
    std::vector<std::size_t> wrong;
    std::size_t worst = 0;
    const auto ratio = [&](std::size_t i) {
      return std::fabs(got[i] - want[i]) / (1e-3 + 1e-3 * std::fabs(want[i]));
    };
    for (std::size_t i = 0; i < count; ++i) {
      want[i] = normal(random);
      got[i] = want[i] + 5e-4 * normal(random);
      if (ratio(i) > 1) wrong.push_back(i);
      if (ratio(i) > ratio(worst)) worst = i;
    }
    const Comparison found = compare(of(got), of(want), scale_of(of(want)), {1e-3, 1e-3});
    EXPECT_EQ(found.failures, wrong.size());
    EXPECT_EQ(found.worst.at(0).index, worst);
    EXPECT_EQ(found.worst.size(), std::clamp<std::size_t>(wrong.size(), 1, 5));
    EXPECT_EQ(failing_indices(of(got), of(want), {1e-3, 1e-3}, count), wrong);
  }
}

TEST_F(Comparing, TheScaleSurvivesExtremesAndLeavesSentinelsOut) {
  EXPECT_DOUBLE_EQ(scale_of(of({3e200, -3e200, NAN, INFINITY})).rms, 3e200);
  EXPECT_DOUBLE_EQ(scale_of(of({3e-200, 3e-200})).rms, 3e-200);
  EXPECT_DOUBLE_EQ(scale_of(of({FLT_MAX, 2, -2, 1e10})).rms, 2);
  EXPECT_DOUBLE_EQ(scale_of(of({1e9, 0, 0, 0})).rms, 5e8);
}

TEST_F(Comparing, AnElementIsUnwrittenOnlyIfItHoldsBothPoisons) {
  const Tensor first = of({255, 255, 1, 255}, Scalar::u8);
  const Tensor second = of({255, 123, 123, 123}, Scalar::u8);
  EXPECT_THAT(find_unwritten({first, 255}, {second, 123}, 9).indices, ::testing::ElementsAre(1, 3));
}

}  // namespace
}  // namespace sil::verdict
