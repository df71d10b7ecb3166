#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>

namespace sil::codegen {

// MATLAB's classes, and `index`: the 64-bit integer of sizes, counters and subscripts.
enum class Class { logical, int8, uint8, int16, uint16, int32, uint32, single, float64, index };

struct Type {
  Class of = Class::float64;
  bool is_complex = false;

  bool operator==(const Type&) const = default;
  [[nodiscard]] Type real() const { return {of}; }
};

inline constexpr Type kLogical{Class::logical};
inline constexpr Type kDouble{Class::float64};
inline constexpr Type kIndex{Class::index};

constexpr bool is_integer(Class of) { return of >= Class::int8 && of <= Class::uint32; }
constexpr bool is_float(Class of) { return of == Class::single || of == Class::float64; }

struct ClassFacts {
  const char* in_matlab;
  const char* in_c;
  double lowest;
  double highest;
};

inline const ClassFacts& facts_of(Class of) {
  static constexpr std::array<ClassFacts, 10> kFacts = {{
      {"logical", "bool", 0, 1},
      {"int8", "int8_t", -128, 127},
      {"uint8", "uint8_t", 0, 255},
      {"int16", "int16_t", -32768, 32767},
      {"uint16", "uint16_t", 0, 65535},
      {"int32", "int32_t", -0x1p31, 0x1p31 - 1},
      {"uint32", "uint32_t", 0, 0x1p32 - 1},
      {"single", "float", -HUGE_VAL, HUGE_VAL},
      {"double", "double", -HUGE_VAL, HUGE_VAL},
      {"", "Index", -0x1p62, 0x1p62},
  }};
  return kFacts.at(static_cast<std::size_t>(of));
}

inline std::optional<Class> class_named(const std::string& name) {
  for (int each = 0; each < static_cast<int>(Class::index); ++each) {
    if (name == facts_of(static_cast<Class>(each)).in_matlab) return static_cast<Class>(each);
  }
  return std::nullopt;
}

inline std::string matlab_name(Type type) {
  return std::string(type.is_complex ? "complex " : "") + facts_of(type.of).in_matlab;
}

inline std::string cpp_name(Type type) {
  const std::string part = facts_of(type.of).in_c;
  return type.is_complex ? "ml::Complex<" + part + ">" : part;
}

}  // namespace sil::codegen
