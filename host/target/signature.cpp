#include "host/target/signature.h"

#include <fmt/format.h>

#include "common/numbers/number_types.h"
#include "host/plan/space.h"
#include "proto/wire/arguments.h"

namespace sil::target {
namespace {

using suite::Role;

bool is_const(const v1::Parameter& parameter) {
  return parameter.passing() == v1::Parameter::CONST_POINTER ||
         parameter.passing() == v1::Parameter::CONST_WRAPPED;
}

bool is_wrapped(const v1::Parameter& parameter) {
  return parameter.passing() >= v1::Parameter::WRAPPED;
}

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
  if (parameter.kind() == v1::Parameter::STREAM) type = "cudaStream_t";
  if (parameter.kind() == v1::Parameter::INTEGER)
    type = fmt::format("(an integer or pointer of {} bytes)", parameter.bytes());
  if (parameter.record() != 0) type = fmt::format("(a struct of {} bytes)", parameter.bytes());
  if (parameter.passing() == v1::Parameter::VALUE) return type;
  return (is_const(parameter) ? "const " : "") +
         (is_wrapped(parameter) ? "(an emxArray or coder::array of " + type + ")" : type + "*");
}

bool is_integer(Scalar scalar) { return !is_floating(scalar) && scalar != Scalar::boolean; }

bool widens(const suite::Declared& argument, Scalar taken) {
  const Scalar given = argument.type.scalar;
  if (is_floating(given)) return holds_all_of(taken, given);
  return argument.role == Role::value && is_integer(given) && is_integer(taken) &&
         size_of(taken) >= size_of(given);
}

bool is_pointer(const suite::Declared& argument) {
  return is_array(argument.role) || argument.role == Role::size;
}

bool type_fits(const suite::Declared& argument, const v1::Parameter& parameter, Fit fit) {
  const ElementType type = argument.type;
  if (parameter.kind() == v1::Parameter::VOID) return is_array(argument.role);
  if (argument.record) return parameter.record() == id_of(*argument.record);
  if (argument.role == Role::stream) return parameter.kind() == v1::Parameter::STREAM;
  switch (parameter.kind()) {
    case v1::Parameter::NUMBER: {
      const Scalar taken = wire::from_wire(parameter.scalar());
      // As MATLAB's boolean_T is in C.
      const bool is_truth_as_byte = type.scalar == Scalar::boolean && taken == Scalar::u8;
      return parameter.lanes() == type.lanes && (taken == type.scalar || is_truth_as_byte ||
                                                 (fit != Fit::exact && widens(argument, taken)));
    }
    case v1::Parameter::CHAR:
    case v1::Parameter::ENUM:
    case v1::Parameter::CUDA_ERROR:
      return type.lanes == 1 && is_integer(type.scalar) && type.bytes() == parameter.bytes();
    default: return false;
  }
}

bool fits(const code::Convention::Parameter& argument, const v1::Parameter& parameter, Fit fit) {
  if (parameter.kind() == v1::Parameter::BYTES || parameter.kind() == v1::Parameter::INTEGER) {
    if (is_pointer(argument)) return parameter.bytes() == sizeof(void*);
    const bool is_real =
        argument.type.lanes == 1 && holds_all_of(argument.type.scalar, Scalar::f32);
    return parameter.bytes() == argument.type.bytes() &&
           !(is_real && parameter.kind() == v1::Parameter::INTEGER);
  }
  const bool takes_address = parameter.passing() != v1::Parameter::VALUE;
  if (argument.is_null)
    return (takes_address && !is_wrapped(parameter)) || parameter.kind() == v1::Parameter::STREAM;
  if (argument.role == Role::stream && parameter.kind() == v1::Parameter::VOID)
    return takes_address;
  if (argument.is_by_address) return type_fits(argument, parameter, fit);
  if (takes_address != is_pointer(argument)) return false;
  if (is_wrapped(parameter) && argument.memory == suite::Memory::device) return false;
  const bool is_only_read =
      argument.role == Role::in || argument.role == Role::size || fit == Fit::loose;
  return (is_only_read || !is_const(parameter)) && type_fits(argument, parameter, fit);
}

// It stays an int where nothing fits, which is then reported.
void take_type(code::Convention::Parameter& number, const v1::Parameter& parameter) {
  const bool is_zero = number.constant == Number(std::int64_t{0});
  if (parameter.passing() != v1::Parameter::VALUE || parameter.kind() == v1::Parameter::STREAM) {
    number.is_null = is_zero;
    if (is_zero) number.type = {Scalar::u64};
  } else if (parameter.kind() == v1::Parameter::NUMBER && parameter.lanes() == 1) {
    const Scalar taken = wire::from_wire(parameter.scalar());
    number.type = {taken == Scalar::long_double ? Scalar::f64 : taken};
  } else if (parameter.bytes() == 1) {
    number.type = {Scalar::i8};
  }
}

void take_free_choices(code::Convention& convention, const suite::Test& test,
                       const v1::Signature& signature, Fit fit) {
  auto& all = convention.parameters;
  const std::size_t taken = signature.parameters_size();
  if (const std::size_t given = convention.count();
      given < taken && taken - given <= signature.optional_pointers()) {
    const code::Convention::Parameter null{
        {"null", Role::value, {Scalar::u64}, "size_t", nullptr, "null"}};
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(given), taken - given, null);
  }
  for (std::size_t i = 0; i < std::min(taken, convention.count()); ++i) {
    const v1::Parameter& parameter = signature.parameters(static_cast<int>(i));
    if (all[i].is_untyped()) take_type(all[i], parameter);
    if (!all[i].record || all[i].role != Role::value) continue;
    const bool is_on_host = test.kind == suite::Test::Kind::entry || fit != Fit::exact;
    if (all[i].record->has_pointers) {
      all[i].is_by_address = is_on_host && parameter.passing() != v1::Parameter::VALUE;
    } else if (parameter.passing() == v1::Parameter::CONST_POINTER) {
      all[i].role = Role::in;
    } else if (parameter.passing() == v1::Parameter::POINTER) {
      all[i].is_by_address = is_on_host;
    }
  }
  // A check in C may say it with an int.
  const v1::Parameter& result = signature.result();
  if (fit == Fit::loose && all.back().role == Role::result &&
      result.kind() == v1::Parameter::NUMBER && is_integer(wire::from_wire(result.scalar()))) {
    all.back().type.scalar = wire::from_wire(result.scalar());
  }
}

std::optional<std::string> first_misfit(const code::Convention& convention,
                                        const v1::Signature& signature, Fit fit) {
  const int count = static_cast<int>(convention.count());
  if (count != signature.parameters_size()) {
    return fmt::format("it takes {} arguments, not {}", signature.parameters_size(), count);
  }
  for (int i = 0; i < count; ++i) {
    if (fits(convention.parameters[i], signature.parameters(i), fit)) continue;
    return fmt::format("argument {} is {}, not \"{}\"", i + 1, text_of(signature.parameters(i)),
                       convention.parameters[i].declaration);
  }
  const code::Convention::Parameter& last = convention.parameters.back();
  if (last.role == Role::result && !fits(last, signature.result(), fit)) {
    return fmt::format("it returns {}, not \"{}\"", text_of(signature.result()), last.declaration);
  }
  return std::nullopt;
}

}  // namespace

unsigned id_of(const suite::Record& record) { return 1 + plan::hash_of(record.name) % 65535; }

std::optional<std::string> adapt(code::Convention& convention, const suite::Test& test,
                                 const std::string& function, const v1::Signature& signature,
                                 Fit fit) {
  if (signature.result().kind() == v1::Parameter::ANY) return std::nullopt;
  take_free_choices(convention, test, signature, fit);
  const auto cause = first_misfit(convention, signature, fit);
  if (!cause) return std::nullopt;
  std::vector<std::string> declared;
  declared.reserve(convention.count());
  for (std::size_t i = 0; i < convention.count(); ++i)
    declared.push_back(convention.parameters[i].declaration);
  std::vector<std::string> real;
  for (const v1::Parameter& parameter : signature.parameters()) real.push_back(text_of(parameter));
  return fmt::format("{}:{}: `args` does not fit {}: {}\n  args:      ({})\n  signature: {} {}({})",
                     test.suite, test.line_of("args"), function, *cause, fmt::join(declared, ", "),
                     text_of(signature.result()), function, fmt::join(real, ", "));
}

std::optional<std::string> misfit_of_symbols(const suite::Test& test, const v1::Loaded& loaded) {
  int index = 0;
  for (const suite::Declared& declared : test.declared) {
    if (declared.memory != suite::Memory::symbol) continue;
    const v1::Parameter& type = loaded.symbols().at(index++).type();
    // The compiler has put a constant's value into the code.
    if (!is_const(type) && type_fits(declared, type, Fit::exact)) continue;
    std::string real = text_of(type);
    real.pop_back();
    return fmt::format("{}:{}: the variable {} is of {}, not \"{}\"", test.suite, declared.line,
                       declared.name, real, declared.declaration);
  }
  return std::nullopt;
}

std::optional<std::string> overflow_of_symbols(const suite::Test& test, const v1::Case& request,
                                               const v1::Loaded& loaded) {
  int index = 0;
  for (const v1::Argument& argument : request.arguments()) {
    if (argument.memory() != v1::Argument::SYMBOL) continue;
    const std::uint64_t room =
        loaded.symbols().at(index++).bytes() / wire::type_of(argument).bytes();
    if (argument.elements() <= room) continue;
    return fmt::format("{}:{}: the variable {} has {} elements, but `symbols` gives it {}",
                       test.suite, test.line_of("symbols"), argument.name(), room,
                       argument.elements());
  }
  return std::nullopt;
}

}  // namespace sil::target
