#include "host/code/generation.h"

#include <fmt/core.h>

#include <map>

namespace sil::code {
namespace {
namespace fs = std::filesystem;
using codegen::Class;
using suite::Role;

const std::map<Scalar, Class> kClasses = {
    {Scalar::boolean, Class::logical}, {Scalar::i8, Class::int8},    {Scalar::u8, Class::uint8},
    {Scalar::i16, Class::int16},       {Scalar::u16, Class::uint16}, {Scalar::i32, Class::int32},
    {Scalar::u32, Class::uint32},      {Scalar::f32, Class::single}, {Scalar::f64, Class::float64}};

}  // namespace

bool suits_generated_code(ElementType type, const std::string& cpp_type) {
  const bool is_complex = type.lanes == 2 && cpp_type.ends_with("Complex");
  return kClasses.contains(type.scalar) && (type.lanes == 1 || is_complex);
}

codegen::Argument generated_argument(const std::string& name, Role role, ElementType type,
                                     std::vector<std::string> sizes) {
  for (std::string& size : sizes) std::erase(size, ' ');
  return {.name = name,
          .type = {kClasses.at(type.scalar), type.lanes == 2},
          .is_input = role != Role::out,
          .is_output = suite::is_output(role),
          .is_value = sizes.empty() && role == Role::value,
          .sizes = std::move(sizes)};
}

std::string text_of(const codegen::Refusal& refusal) {
  return fmt::format("{}:{}: {}", fs::proximate(*refusal.at.file).string(), refusal.at.line,
                     refusal.what());
}

}  // namespace sil::code
