#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "common/numbers/small_float.h"

namespace sil {

// The numbers that arrays are made of. The values are those of the protocol's Scalar, so
// a new one comes last. This file says how they are stored, and number_types.h says all the rest.
enum class Scalar : std::uint8_t {
  boolean = 1,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64,
  long_double,
  e4m3,
  e5m2,
};

// Calls `visitor` with std::type_identity of the C++ type that stores `scalar`. A bool is stored as
// a byte, because memory that a kernel left unwritten is no valid bool.
template <class Visitor>
constexpr decltype(auto) visit_scalar(Scalar scalar, Visitor&& visitor) {
  switch (scalar) {
    case Scalar::boolean:
    case Scalar::u8: return visitor(std::type_identity<std::uint8_t>{});
    case Scalar::i8: return visitor(std::type_identity<std::int8_t>{});
    case Scalar::i16: return visitor(std::type_identity<std::int16_t>{});
    case Scalar::u16: return visitor(std::type_identity<std::uint16_t>{});
    case Scalar::i32: return visitor(std::type_identity<std::int32_t>{});
    case Scalar::u32: return visitor(std::type_identity<std::uint32_t>{});
    case Scalar::i64: return visitor(std::type_identity<std::int64_t>{});
    case Scalar::u64: return visitor(std::type_identity<std::uint64_t>{});
    case Scalar::f16: return visitor(std::type_identity<Half>{});
    case Scalar::bf16: return visitor(std::type_identity<Bfloat16>{});
    case Scalar::f32: return visitor(std::type_identity<float>{});
    case Scalar::f64: return visitor(std::type_identity<double>{});
    case Scalar::long_double: return visitor(std::type_identity<long double>{});
    case Scalar::e4m3: return visitor(std::type_identity<Fp8E4m3>{});
    case Scalar::e5m2: return visitor(std::type_identity<Fp8E5m2>{});
  }
  throw std::invalid_argument("unknown scalar type");
}

constexpr std::size_t size_of(Scalar scalar) {
  return visit_scalar(scalar, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

constexpr bool is_floating(Scalar scalar) {
  return visit_scalar(scalar,
                      []<class T>(std::type_identity<T>) { return !std::is_integral_v<T>; });
}

// Copies `count` numbers. A floating-point result is rounded to nearest, once. For an integer
// result the value must fit.
void convert(Scalar from, const void* source, Scalar to, void* destination, std::size_t count);

}  // namespace sil
