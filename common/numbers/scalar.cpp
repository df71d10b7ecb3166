#include "common/numbers/scalar.h"

#include <array>
#include <cfloat>
#include <cstring>

#include "common/numbers/vectorised.h"

namespace sil {
namespace {

template <class From, class To>
void convert_each(const From* source, To* destination, std::size_t count) {
  using Between = std::conditional_t<std::is_class_v<From> || std::is_class_v<To>, double, From>;
  for (std::size_t i = 0; i < count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    destination[i] = static_cast<To>(static_cast<Between>(source[i]));
  }
}

// Comparing passes every float through here.
SIL_VECTORISED void widen(const float* source, double* destination, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) destination[i] = source[i];
}

}  // namespace

std::string_view name_of(Scalar scalar) {
  static constexpr std::array<std::string_view, 14> kNames = {
      "bool",    "int8_t",   "uint8_t", "int16_t",  "uint16_t", "int",    "unsigned int",
      "int64_t", "uint64_t", "half",    "bfloat16", "float",    "double", "long double"};
  return kNames.at(static_cast<std::size_t>(scalar) - 1);
}

double FloatFormat::unit_roundoff() const { return std::ldexp(1.0, -significand_bits); }

double FloatFormat::spacing(double value) const {
  constexpr std::uint64_t kExponentMask = 0x7FFULL << 52;
  const double magnitude = std::max(std::fabs(value), smallest_normal);
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) & kExponentMask);
  return power / static_cast<double>(1ULL << (significand_bits - 1));
}

FloatFormat format_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::f16: return {11, 0x1p-14, 65504.0};
    case Scalar::bf16: return {8, FLT_MIN, 0x1.FEp127};
    case Scalar::f32: return {24, FLT_MIN, FLT_MAX};
    case Scalar::f64: return {53, DBL_MIN, DBL_MAX};
    default: throw std::invalid_argument("not a floating-point type of arrays");
  }
}

void convert(Scalar from, const void* source, Scalar to, void* destination, std::size_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(destination, source, count * size_of(from));
  } else if (from == Scalar::f32 && to == Scalar::f64) {
    widen(static_cast<const float*>(source), static_cast<double*>(destination), count);
  } else {
    visit_scalar(from, [&]<class From>(std::type_identity<From>) {
      visit_scalar(to, [&]<class To>(std::type_identity<To>) {
        convert_each(static_cast<const From*>(source), static_cast<To*>(destination), count);
      });
    });
  }
}

}  // namespace sil
