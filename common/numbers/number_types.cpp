#include "common/numbers/number_types.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace sil {
namespace {

std::vector<NumberType> table_of_types() {
  return {
      {.scalar = Scalar::boolean,
       .name = "bool",
       .spellings = {{{"bool", "boolean_T"}}},
       .numpy_name = "bool",
       .matlab_class = "logical"},
      {.scalar = Scalar::i8,
       .name = "int8_t",
       .spellings = {{{"signed char"}},
                     {{"char", "char_T"}},
                     {{"int8_t", "std::int8_t", "int8_T"}}},
       .vector_stems = {"char"},
       .numpy_name = "int8",
       .matlab_class = "int8"},
      {.scalar = Scalar::u8,
       .name = "uint8_t",
       .spellings = {{{"unsigned char"}}, {{"uint8_t", "std::uint8_t", "uint8_T"}}},
       .vector_stems = {"uchar"},
       .numpy_name = "uint8",
       .matlab_class = "uint8"},
      {.scalar = Scalar::i16,
       .name = "int16_t",
       .spellings = {{{"short", "short int", "signed short", "signed short int"}},
                     {{"int16_t", "std::int16_t", "int16_T"}}},
       .vector_stems = {"short"},
       .numpy_name = "int16",
       .matlab_class = "int16"},
      {.scalar = Scalar::u16,
       .name = "uint16_t",
       .spellings = {{{"unsigned short", "unsigned short int"}},
                     {{"uint16_t", "std::uint16_t", "uint16_T"}}},
       .vector_stems = {"ushort"},
       .numpy_name = "uint16",
       .matlab_class = "uint16"},
      {.scalar = Scalar::i32,
       .name = "int",
       .spellings = {{{"int", "signed", "signed int"}}, {{"int32_t", "std::int32_t", "int32_T"}}},
       .vector_stems = {"int"},
       .numpy_name = "int32",
       .matlab_class = "int32"},
      {.scalar = Scalar::u32,
       .name = "unsigned int",
       .spellings = {{{"unsigned int", "unsigned", "uint"}},
                     {{"uint32_t", "std::uint32_t", "uint32_T"}}},
       .vector_stems = {"uint"},
       .numpy_name = "uint32",
       .matlab_class = "uint32"},
      {.scalar = Scalar::i64,
       .name = "int64_t",
       .spellings = {{{"long", "long int", "signed long", "signed long int"}},
                     {{"long long", "long long int", "signed long long", "signed long long int"}},
                     {{"int64_t", "std::int64_t", "int64_T"}},
                     {{"ptrdiff_t", "std::ptrdiff_t"}}},
       .vector_stems = {"long", "longlong"},
       .numpy_name = "int64",
       .matlab_class = "int64"},
      {.scalar = Scalar::u64,
       .name = "uint64_t",
       .spellings = {{{"unsigned long", "unsigned long int"}},
                     {{"unsigned long long", "unsigned long long int"}},
                     {{"uint64_t", "std::uint64_t", "uint64_T"}},
                     {{"size_t", "std::size_t"}}},
       .vector_stems = {"ulong", "ulonglong"},
       .numpy_name = "uint64",
       .matlab_class = "uint64"},
      {.scalar = Scalar::f16,
       .name = "half",
       .spellings = {{{"__half", "half"}}, {{"__half2", "half2"}, 2}},
       .header = "cuda_fp16.h",
       .numpy_name = "float16",
       .format = {11, 0x1p-14, 65504}},
      {.scalar = Scalar::bf16,
       .name = "bfloat16",
       .spellings = {{{"__nv_bfloat16", "nv_bfloat16", "bfloat16"}},
                     {{"__nv_bfloat162", "nv_bfloat162", "bfloat162"}, 2}},
       .header = "cuda_bf16.h",
       .format = {8, FLT_MIN, 0x1.FEp127}},
      {.scalar = Scalar::f32,
       .name = "float",
       .spellings = {{{"float", "real32_T"}},
                     {{"cuComplex", "cuFloatComplex", "cufftComplex", "creal32_T"}, 2}},
       .vector_stems = {"float"},
       .numpy_name = "float32",
       .matlab_class = "single",
       .format = {FLT_MANT_DIG, FLT_MIN, FLT_MAX}},
      {.scalar = Scalar::f64,
       .name = "double",
       .spellings = {{{"double", "real_T", "real64_T"}},
                     {{"cuDoubleComplex", "cufftDoubleComplex", "creal_T", "creal64_T"}, 2}},
       .vector_stems = {"double"},
       .numpy_name = "float64",
       .matlab_class = "double",
       .format = {DBL_MANT_DIG, DBL_MIN, DBL_MAX}},
      // Only references compute in it. Its range is given as far as a double can say.
      {.scalar = Scalar::long_double,
       .name = "long double",
       .format = {LDBL_MANT_DIG, DBL_MIN, DBL_MAX}},
      {.scalar = Scalar::e4m3,
       .name = "fp8_e4m3",
       .spellings = {{{"__nv_fp8_e4m3", "fp8_e4m3"}}},
       .header = "cuda_fp8.h",
       .format = {.significand_bits = 4,
                  .smallest_normal = 0x1p-6,
                  .largest = 448,
                  .has_infinity = false,
                  .saturates = true}},
      {.scalar = Scalar::e5m2,
       .name = "fp8_e5m2",
       .spellings = {{{"__nv_fp8_e5m2", "fp8_e5m2"}}},
       .header = "cuda_fp8.h",
       .format = {.significand_bits = 3,
                  .smallest_normal = 0x1p-14,
                  .largest = 57344,
                  .saturates = true}},
  };
}

}  // namespace

double FloatFormat::unit_roundoff() const { return std::ldexp(1.0, -significand_bits); }

double FloatFormat::spacing(double value) const {
  constexpr std::uint64_t kExponentMask = 0x7FFULL << 52;
  const double magnitude = std::max(std::fabs(value), smallest_normal);
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) & kExponentMask);
  return power * (2 * unit_roundoff());
}

int FloatFormat::decimal_digits() const {
  return 1 + static_cast<int>(std::ceil(significand_bits * std::log10(2.0)));
}

std::span<const NumberType> number_types() {
  // It is never destroyed, because threads may still ask while the process exits.
  static const auto* const kTable = new std::vector<NumberType>(table_of_types());
  return *kTable;
}

const NumberType& number_type(Scalar scalar) {
  const std::span<const NumberType> table = number_types();
  const std::size_t row = static_cast<std::size_t>(scalar) - 1;
  if (row >= table.size()) throw std::invalid_argument("unknown scalar type");
  return table[row];
}

const FloatFormat& format_of(Scalar scalar) {
  if (!is_floating(scalar)) throw std::invalid_argument("not a floating-point type");
  return number_type(scalar).format;
}

bool is_narrower_than_float(Scalar scalar) {
  return is_floating(scalar) && format_of(scalar).significand_bits < FLT_MANT_DIG;
}

bool holds_all_of(Scalar wide, Scalar narrow) {
  if (!is_floating(wide) || !is_floating(narrow)) return false;
  const FloatFormat& outer = format_of(wide);
  const FloatFormat& inner = format_of(narrow);
  return outer.significand_bits >= inner.significand_bits && outer.largest >= inner.largest &&
         outer.smallest_normal <= inner.smallest_normal &&
         (outer.has_infinity || !inner.has_infinity);
}

}  // namespace sil
