// The two 8-bit floats, against their definition in the OCP specification.
#include <gtest/gtest.h>

#include <cmath>

#include "common/numbers/number_types.h"

namespace sil {
namespace {

double decoded(Scalar scalar, unsigned bits) {
  double value = 0;
  convert(scalar, &bits, Scalar::f64, &value, 1);
  return value;
}

unsigned encoded(Scalar scalar, double value) {
  std::uint8_t bits = 0;
  convert(Scalar::f64, &value, scalar, &bits, 1);
  return bits;
}

double as_specified(Scalar scalar, unsigned bits) {
  const bool is_e4m3 = scalar == Scalar::e4m3;
  const int fraction_bits = is_e4m3 ? 3 : 2;
  const int bias = is_e4m3 ? 7 : 15;
  const int exponent = static_cast<int>(bits % 128) >> fraction_bits;
  const double fraction = std::ldexp(bits % (1U << fraction_bits), -fraction_bits);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  if (is_e4m3 && bits % 128 == 127) magnitude = NAN;
  if (!is_e4m3 && exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits < 128 ? magnitude : -magnitude;
}

TEST(Fp8, All256ValuesAreAsSpecifiedAndSurviveARoundTrip) {
  for (const Scalar scalar : {Scalar::e4m3, Scalar::e5m2}) {
    for (unsigned bits = 0; bits < 256; ++bits) {
      SCOPED_TRACE(::testing::Message() << name_of(scalar) << " " << bits);
      const double value = decoded(scalar, bits);
      if (std::isnan(as_specified(scalar, bits))) {
        EXPECT_TRUE(std::isnan(value));
        EXPECT_TRUE(std::isnan(decoded(scalar, encoded(scalar, value))));
      } else {
        EXPECT_EQ(value, as_specified(scalar, bits));
        EXPECT_EQ(encoded(scalar, value), bits);
      }
    }
  }
}

TEST(Fp8, RoundsToNearestEven) {
  for (const Scalar scalar : {Scalar::e4m3, Scalar::e5m2}) {
    for (unsigned bits = 0; decoded(scalar, bits) < format_of(scalar).largest; ++bits) {
      const double middle = (decoded(scalar, bits) + decoded(scalar, bits + 1)) / 2;
      EXPECT_EQ(encoded(scalar, std::nextafter(middle, 0.0)), bits);
      EXPECT_EQ(encoded(scalar, middle), bits + bits % 2);
      EXPECT_EQ(encoded(scalar, -middle), 128 + bits + bits % 2);
      EXPECT_EQ(encoded(scalar, std::nextafter(middle, INFINITY)), bits + 1);
    }
  }
}

TEST(Fp8, WhatIsTooLargeSaturates) {
  const auto rounded = [](Scalar scalar, double value) {
    return decoded(scalar, encoded(scalar, value));
  };
  for (const double large : {465.0, 480.0, 1e300, HUGE_VAL}) {
    EXPECT_EQ(rounded(Scalar::e4m3, large), 448);
    EXPECT_EQ(rounded(Scalar::e4m3, -large), -448);
  }
  EXPECT_EQ(rounded(Scalar::e5m2, 61440), 57344);
  EXPECT_EQ(rounded(Scalar::e5m2, -1e300), -57344);
  EXPECT_EQ(rounded(Scalar::e5m2, -HUGE_VAL), -HUGE_VAL);
}

}  // namespace
}  // namespace sil
