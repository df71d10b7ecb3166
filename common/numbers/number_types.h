#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/numbers/scalar.h"

namespace sil {

// The precision and the range of a floating-point type.
struct FloatFormat {
  int significand_bits = 0;  // With the leading one: 24 for float.
  double smallest_normal = 0;
  double largest = 0;
  bool has_infinity = true;
  // Converting to it turns a number that is out of range into the largest one of the same sign.
  bool saturates = false;

  // Half the distance from 1 to the next number.
  [[nodiscard]] double unit_roundoff() const;
  // The distance from |value| to the next larger number of this format.
  [[nodiscard]] double spacing(double value) const;
  // The magnitude from which numbers are out of range: half a spacing beyond the largest.
  [[nodiscard]] double overflow() const { return largest + spacing(largest) / 2; }
  // How many significant decimal digits tell all of its numbers apart.
  [[nodiscard]] int decimal_digits() const;
};

// One row of the table of number types, in number_types.cpp.
//
// Suites, data files, references, generated glue and verdicts each need to know something of a
// type. They ask this table, so that a new type is a new row and not a case in each of them. Never
// tell types apart by their size or by the order of Scalar: two types may have one size, and new
// ones are appended.
struct NumberType {
  // Names that a suite may give to one C++ type. The first is the one that C++ code gets.
  struct Spelling {
    std::vector<std::string_view> names;
    unsigned lanes = 1;
  };

  // Its value is also the type's number in the protocol. The size, the sign and whether it is
  // floating-point follow from the type that stores it, in scalar.h.
  Scalar scalar;
  // What messages call it.
  std::string_view name;
  std::vector<Spelling> spellings;
  // "uchar" stands for CUDA's uchar1 to uchar4.
  std::vector<std::string_view> vector_stems;
  // The CUDA header that defines it as a struct, or nothing for a type that is built into C++.
  std::string_view header;
  // These two are empty where the language has no such type.
  std::string_view numpy_name;
  std::string_view matlab_class;
  // Only a floating-point type has one.
  FloatFormat format;

  // The name in C++ of one number. A type that suites can't spell has none.
  [[nodiscard]] std::string_view cpp_name() const { return spellings.at(0).names.at(0); }
};

// In the order of Scalar.
std::span<const NumberType> number_types();

// Throws std::invalid_argument for a value that is no Scalar.
const NumberType& number_type(Scalar scalar);

inline std::string_view name_of(Scalar scalar) { return number_type(scalar).name; }

// Throws std::invalid_argument unless the type is floating-point.
const FloatFormat& format_of(Scalar scalar);

// Whether it is floating-point and less precise than float. Such a type stores results that were
// computed in float, so a reference gets float in its place.
bool is_narrower_than_float(Scalar scalar);

// Float for a type that is narrower than float, and otherwise the type itself.
inline Scalar at_least_float(Scalar scalar) {
  return is_narrower_than_float(scalar) ? Scalar::f32 : scalar;
}

// Whether both are floating-point, and `wide` has every number of `narrow`.
bool holds_all_of(Scalar wide, Scalar narrow);

}  // namespace sil
