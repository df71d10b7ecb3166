#include "common/numbers/scalar.h"

#include <gtest/gtest.h>

#include <array>

#include "common/base/digest.h"
#include "common/numbers/number_types.h"

namespace sil {
namespace {

template <class Small>
std::uint16_t bits_of(double value) {
  return std::bit_cast<std::uint16_t>(Small(value));
}

template <class Small>
double value_of(unsigned bits) {
  return static_cast<double>(std::bit_cast<Small>(static_cast<std::uint16_t>(bits)));
}

template <class Small>
void expect_nearest_even_everywhere(unsigned infinity) {
  for (unsigned bits = 0; bits + 1 < infinity; ++bits) {
    const double low = value_of<Small>(bits);
    const double middle = (low + value_of<Small>(bits + 1)) / 2;
    ASSERT_EQ(bits_of<Small>(low), bits);
    ASSERT_EQ(bits_of<Small>(-low), bits | 0x8000U);
    ASSERT_EQ(bits_of<Small>(std::nextafter(middle, 0.0)), bits);
    ASSERT_EQ(bits_of<Small>(middle), bits + bits % 2);
    ASSERT_EQ(bits_of<Small>(std::nextafter(middle, INFINITY)), bits + 1);
  }
}

TEST(SmallFloat, RoundsToNearestEven) {
  expect_nearest_even_everywhere<Half>(0x7C00);
  expect_nearest_even_everywhere<Bfloat16>(0x7F80);
}

TEST(SmallFloat, KnownValues) {
  EXPECT_EQ(value_of<Half>(0x3C00), 1.0);
  EXPECT_EQ(value_of<Half>(0x0001), 0x1p-24);
  EXPECT_EQ(value_of<Half>(0x7BFF), 65504.0);
  EXPECT_EQ(value_of<Bfloat16>(0xC049), -3.140625);
  EXPECT_EQ(value_of<Bfloat16>(0x0001), 0x1p-133);
  EXPECT_EQ(bits_of<Half>(65519.9), 0x7BFF);
  EXPECT_EQ(bits_of<Half>(65520.0), 0x7C00);
  EXPECT_EQ(value_of<Half>(0xFC00), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of<Half>(bits_of<Half>(NAN))));
}

TEST(Scalar, SpacingIsTheGapToTheNextNumber) {
  EXPECT_EQ(format_of(Scalar::f32).spacing(1.0), 0x1p-23);
  EXPECT_EQ(format_of(Scalar::f32).spacing(-1.99), 0x1p-23);
  EXPECT_EQ(format_of(Scalar::f16).spacing(0.0), 0x1p-24);
  EXPECT_EQ(format_of(Scalar::f64).spacing(2.0), 0x1p-51);
}

TEST(Scalar, ConvertsBetweenTypes) {
  const std::array<std::int8_t, 3> from = {-128, 0, 7};
  std::array<float, 3> to{};
  convert(Scalar::i8, from.data(), Scalar::f32, to.data(), 3);
  EXPECT_EQ(to, (std::array<float, 3>{-128, 0, 7}));
}

TEST(Digest, IsSha256AndKeepsFieldsApart) {
  EXPECT_EQ(digest_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_NE(Hasher().add_field("ab").add_field("c").finish(),
            Hasher().add_field("a").add_field("bc").finish());
  EXPECT_FALSE(is_digest("../" + digest_of("").substr(3)));
}

}  // namespace
}  // namespace sil
