#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "common/numbers/scalar.h"
#include "host/result/result.h"

// Single numbers of a suite, and how they become numbers of an array's type.
namespace sil::vectors {

// Holds every int64_t and every uint64_t.
using Whole = __int128_t;

double as_double(const Number& number);
// Absent for a fraction, and for a double below -2^63 or from 2^64.
std::optional<Whole> as_whole(const Number& number);
// Exact from -2^63 to 2^64 - 1.
Number number_of(Whole whole);
// A double has a point or an exponent: "2.0".
std::string text_of(const Number& number);

struct Limits {
  Whole lowest;
  Whole highest;
};
// Of an integer type or bool.
Limits limits_of(Scalar scalar);

// An integer type must hold it exactly; a floating-point type must have it in its range.
bool holds(Scalar scalar, const Number& number);
// Writes a number that `scalar` holds, rounded to nearest.
void store(const Number& number, Scalar scalar, std::byte* destination);
// To the nearest number of a floating-point type.
double rounded(const Number& number, Scalar scalar);

}  // namespace sil::vectors
