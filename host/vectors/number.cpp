#include "host/vectors/number.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "common/base/bug.h"
#include "common/numbers/number_types.h"

namespace sil::vectors {

double as_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::optional<Whole> as_whole(const Number& number) {
  if (const auto* value = std::get_if<std::int64_t>(&number)) return *value;
  if (const auto* value = std::get_if<std::uint64_t>(&number)) return *value;
  const double value = std::get<double>(number);
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) return std::nullopt;
  return static_cast<Whole>(value);
}

Number number_of(Whole whole) {
  if (whole == static_cast<std::int64_t>(whole)) return static_cast<std::int64_t>(whole);
  if (whole == static_cast<std::uint64_t>(whole)) return static_cast<std::uint64_t>(whole);
  return static_cast<double>(whole);
}

std::string text_of(const Number& number) {
  std::string text = std::visit([](auto value) { return fmt::format("{}", value); }, number);
  const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  return std::holds_alternative<double>(number) && looks_whole ? text + ".0" : text;
}

Limits limits_of(Scalar scalar) {
  if (scalar == Scalar::boolean) return {0, 1};
  return visit_scalar(scalar, []<class T>(std::type_identity<T>) -> Limits {
    if constexpr (std::is_integral_v<T>) {
      return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    } else {
      fail_assertion("only an integer type is asked for its limits");
    }
  });
}

bool holds(Scalar scalar, const Number& number) {
  if (is_floating(scalar)) {
    const FloatFormat& format = format_of(scalar);
    const double magnitude = std::fabs(as_double(number));
    if (std::isinf(magnitude)) return format.has_infinity;
    return std::isnan(magnitude) || magnitude <= format.largest || magnitude < format.overflow();
  }
  const std::optional<Whole> whole = as_whole(number);
  const Limits limits = limits_of(scalar);
  return whole && *whole >= limits.lowest && *whole <= limits.highest;
}

void store(const Number& number, Scalar scalar, std::byte* destination) {
  static constexpr std::array kStoredAs = {Scalar::i64, Scalar::u64, Scalar::f64};
  std::visit(
      [&](auto value) { convert(kStoredAs[number.index()], &value, scalar, destination, 1); },
      number);
}

double rounded(const Number& number, Scalar scalar) {
  alignas(long double) std::array<std::byte, sizeof(long double)> stored{};
  store(number, scalar, stored.data());
  double result = 0;
  convert(scalar, stored.data(), Scalar::f64, &result, 1);
  return result;
}

}  // namespace sil::vectors
