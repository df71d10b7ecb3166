#include "host/target/signature.h"

#include <fmt/format.h>

#include "proto/wire/arguments.h"

namespace sil::target {
namespace {

using suite::Role;

std::string text_of(const v1::Parameter& parameter) {
  std::string type = fmt::format("(a type of {} bytes)", parameter.bytes());
  if (parameter.kind() == v1::Parameter::NUMBER) {
    type = name_of(wire::from_wire(parameter.scalar()));
    if (parameter.lanes() > 1) type = fmt::format("(vector of {} {})", parameter.lanes(), type);
  }
  if (parameter.kind() == v1::Parameter::CHAR) type = "char";
  if (parameter.kind() == v1::Parameter::ENUM) type = "(an enum)";
  if (parameter.kind() == v1::Parameter::VOID) type = "void";
  if (parameter.kind() == v1::Parameter::CUDA_ERROR) type = "cudaError_t";
  if (parameter.passing() == v1::Parameter::VALUE) return type;
  return (parameter.passing() == v1::Parameter::CONST_POINTER ? "const " : "") + type + "*";
}

bool is_integer(Scalar scalar) { return !is_floating(scalar) && scalar != Scalar::boolean; }

bool widens(const suite::Argument& argument, Scalar taken) {
  const Scalar given = argument.type.scalar;
  if (is_floating(given)) return is_floating(taken) && size_of(taken) > size_of(given);
  return argument.role == Role::value && is_integer(given) && is_integer(taken) &&
         size_of(taken) >= size_of(given);
}

bool type_fits(const suite::Argument& argument, const v1::Parameter& parameter, Fit fit) {
  const ElementType type = argument.type;
  switch (parameter.kind()) {
    case v1::Parameter::NUMBER: {
      const Scalar taken = wire::from_wire(parameter.scalar());
      return parameter.lanes() == type.lanes &&
             (taken == type.scalar || (fit == Fit::widening && widens(argument, taken)));
    }
    case v1::Parameter::CHAR:
    case v1::Parameter::ENUM:
    case v1::Parameter::CUDA_ERROR:
      return type.lanes == 1 && is_integer(type.scalar) && type.bytes() == parameter.bytes();
    case v1::Parameter::VOID: return suite::is_array(argument.role);
    default: return false;
  }
}

bool fits(const suite::Argument& argument, const v1::Parameter& parameter, Fit fit) {
  const bool is_pointer = parameter.passing() != v1::Parameter::VALUE;
  if (is_pointer != suite::is_array(argument.role)) return false;
  if (parameter.passing() == v1::Parameter::CONST_POINTER && argument.role != Role::in)
    return false;
  return type_fits(argument, parameter, fit);
}

std::optional<std::string> first_misfit(const suite::Test& test, const v1::Signature& signature,
                                        Fit fit) {
  const bool returns = test.arguments.back().role == Role::result;
  const int count = static_cast<int>(test.arguments.size()) - (returns ? 1 : 0);
  if (count != signature.parameters_size()) {
    return fmt::format("it takes {} arguments, not {}", signature.parameters_size(), count);
  }
  for (int i = 0; i < count; ++i) {
    if (fits(test.arguments[i], signature.parameters(i), fit)) continue;
    return fmt::format("argument {} is {}, not \"{}\"", i + 1, text_of(signature.parameters(i)),
                       test.arguments[i].declaration);
  }
  if (returns && !fits(test.arguments.back(), signature.result(), fit)) {
    return fmt::format("it returns {}, not \"{}\"", text_of(signature.result()),
                       test.arguments.back().declaration);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> misfit(const suite::Test& test, const std::string& function,
                                  const v1::Signature& signature, Fit fit) {
  const auto cause = first_misfit(test, signature, fit);
  if (!cause) return std::nullopt;
  std::vector<std::string> declared;
  for (const suite::Argument& argument : test.arguments) {
    if (argument.role != Role::result) declared.push_back(argument.declaration);
  }
  std::vector<std::string> real;
  for (const v1::Parameter& parameter : signature.parameters()) real.push_back(text_of(parameter));
  return fmt::format("{}:{}: `args` does not fit {}: {}\n  args:      ({})\n  signature: {} {}({})",
                     test.suite, test.line_of("args"), function, *cause, fmt::join(declared, ", "),
                     text_of(signature.result()), function, fmt::join(real, ", "));
}

}  // namespace sil::target
