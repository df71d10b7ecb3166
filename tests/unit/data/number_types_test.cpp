// The table of number types agrees with itself, with how numbers are stored, and with the protocol.
#include "common/numbers/number_types.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "proto/wire/arguments.h"

namespace sil {
namespace {

// Every value of a type of one or two bytes, in the order of their bits.
std::vector<double> all_values_of(Scalar scalar) {
  std::vector<double> values(std::size_t{1} << 8 * size_of(scalar));
  for (std::size_t bits = 0; bits < values.size(); ++bits)
    convert(scalar, &bits, Scalar::f64, &values[bits], 1);
  return values;
}

TEST(NumberTypes, EachScalarOfTheProtocolHasItsRow) {
  ASSERT_EQ(number_types().size(), static_cast<std::size_t>(v1::Scalar_MAX));
  for (int value = 1; value <= v1::Scalar_MAX; ++value) {
    const Scalar scalar = wire::from_wire(static_cast<v1::Scalar>(value));
    EXPECT_EQ(number_type(scalar).scalar, scalar);
  }
  EXPECT_THROW(wire::from_wire(v1::SCALAR_UNSPECIFIED), std::invalid_argument);
  EXPECT_THROW(wire::from_wire(static_cast<v1::Scalar>(v1::Scalar_MAX + 1)), std::invalid_argument);
  EXPECT_THROW(number_type(static_cast<Scalar>(0)), std::invalid_argument);
}

TEST(NumberTypes, NoNameMeansTwoTypes) {
  std::set<std::string_view> names;
  for (const NumberType& type : number_types()) {
    for (const NumberType::Spelling& spelling : type.spellings) {
      for (const std::string_view name : spelling.names)
        EXPECT_TRUE(names.insert(name).second) << name;
    }
  }
}

TEST(NumberTypes, AFormatDescribesTheValuesThatItsTypeStores) {
  for (const NumberType& type : number_types()) {
    SCOPED_TRACE(type.name);
    EXPECT_EQ(type.format.significand_bits > 0, is_floating(type.scalar));
    if (!is_narrower_than_float(type.scalar)) continue;
    const std::vector<double> values = all_values_of(type.scalar);
    std::size_t bits = 0;
    for (; values.at(bits) != type.format.largest; ++bits)
      ASSERT_EQ(values[bits + 1] - values[bits], type.format.spacing(values[bits]));
    EXPECT_FALSE(std::isfinite(values[bits + 1]));
    EXPECT_EQ(std::isinf(values[bits + 1]), type.format.has_infinity);
  }
}

TEST(NumberTypes, OneTypeHoldsAnotherOnlyWithBothItsDigitsAndItsRange) {
  EXPECT_TRUE(holds_all_of(Scalar::f32, Scalar::f16));
  EXPECT_TRUE(holds_all_of(Scalar::f32, Scalar::bf16));
  EXPECT_TRUE(holds_all_of(Scalar::long_double, Scalar::f64));
  EXPECT_FALSE(holds_all_of(Scalar::f16, Scalar::bf16));
  EXPECT_FALSE(holds_all_of(Scalar::bf16, Scalar::f16));
  EXPECT_FALSE(holds_all_of(Scalar::f64, Scalar::i8));
  EXPECT_FALSE(is_narrower_than_float(Scalar::i16));
  EXPECT_EQ(format_of(Scalar::f32).decimal_digits(), 9);
  EXPECT_EQ(format_of(Scalar::f64).decimal_digits(), 17);
}

}  // namespace
}  // namespace sil
