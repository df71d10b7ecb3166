// What is special about judging 8-bit floats: they saturate, and poison is among their few values.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "common/numbers/number_types.h"
#include "host/vectors/number.h"
#include "host/verdict/compare.h"
#include "host/verdict/unwritten.h"

namespace sil::verdict {
namespace {

class Fp8Verdict : public ::testing::Test {
 protected:
  Tensor one(double value) {
    Tensor tensor(arena_, Scalar::f64, 1);
    std::memcpy(tensor.at(0), &value, sizeof value);
    return tensor;
  }

  bool passes(Scalar scalar, double got, double want) {
    return failing_indices(one(got).copy_as(scalar), one(want), {.ulps = 0.5}, 1).empty();
  }

  Tensor every_value(Scalar scalar) {
    Tensor tensor(arena_, scalar, 256);
    auto* bits = reinterpret_cast<std::uint8_t*>(tensor.at(0));
    std::iota(bits, bits + 256, 0);
    return tensor;
  }

  os::SharedArena arena_{std::size_t{16} << 20};
};

TEST_F(Fp8Verdict, EachValueMatchesOnlyItself) {
  for (const Scalar scalar : {Scalar::e4m3, Scalar::e5m2}) {
    const Tensor all = every_value(scalar);
    for (std::size_t i = 0; i < all.count(); ++i) {
      for (std::size_t j = 0; j < all.count(); ++j) {
        const double got = all.value(i);
        const double want = all.value(j);
        const bool is_saturated = std::isinf(want) && got == std::copysign(57344, want);
        const bool is_same = got == want || (std::isnan(got) && std::isnan(want));
        ASSERT_EQ(failing_indices(all.slice(i, 1), all.slice(j, 1), {.ulps = 0.5}, 1).empty(),
                  is_same || is_saturated)
            << name_of(scalar) << " " << got << " " << want;
      }
    }
  }
}

TEST_F(Fp8Verdict, OnlyTheLargestNumberOfTheRightSignStandsForAnOverflow) {
  for (const double want : {500.0, 1e30, HUGE_VAL}) {
    EXPECT_TRUE(passes(Scalar::e4m3, 448, want));
    EXPECT_TRUE(passes(Scalar::e4m3, -448, -want));
    EXPECT_FALSE(passes(Scalar::e4m3, -448, want));
    EXPECT_FALSE(passes(Scalar::e4m3, 416, want));
    EXPECT_FALSE(passes(Scalar::e4m3, NAN, want));
  }
  EXPECT_FALSE(passes(Scalar::e4m3, 448, 430));
  EXPECT_FALSE(passes(Scalar::e4m3, 448, NAN));
  EXPECT_TRUE(passes(Scalar::e5m2, 57344, 1e6));
  EXPECT_FALSE(passes(Scalar::e5m2, HUGE_VAL, 1e6));
  EXPECT_FALSE(passes(Scalar::f16, 65504, 1e6));
}

TEST_F(Fp8Verdict, AValueThatEqualsOnePoisonIsNotUnwritten) {
  for (const Scalar scalar : {Scalar::e4m3, Scalar::e5m2}) {
    const Tensor first = every_value(scalar);
    const Tensor second = every_value(scalar);
    *first.at(9) = std::byte{0xFF};
    *second.at(9) = std::byte{0x7B};
    EXPECT_THAT(find_unwritten({first, 0xFF}, {second, 0x7B}, 256).indices,
                ::testing::ElementsAre(9));
  }
}

TEST_F(Fp8Verdict, AUsersValueMustBeInRangeThoughConversionWouldSaturate) {
  EXPECT_TRUE(vectors::holds(Scalar::e4m3, 450.0));
  EXPECT_TRUE(vectors::holds(Scalar::e4m3, std::nan("")));
  EXPECT_FALSE(vectors::holds(Scalar::e4m3, 470.0));
  EXPECT_FALSE(vectors::holds(Scalar::e4m3, HUGE_VAL));
  EXPECT_TRUE(vectors::holds(Scalar::e5m2, -HUGE_VAL));
  EXPECT_FALSE(vectors::holds(Scalar::e5m2, 1e5));
}

}  // namespace
}  // namespace sil::verdict
