#include "host/code/convention.h"

#include <algorithm>
#include <utility>

namespace sil::code {
namespace {
using suite::Memory;
using suite::Purpose;
using suite::Role;
using Parameter = Convention::Parameter;

void change_role(Parameter& parameter, Purpose purpose, bool has_steps) {
  const Role role = parameter.role;
  if (purpose == Purpose::reference || !is_array(role) || role == Role::scratch) return;
  if (purpose == Purpose::prepare) {
    parameter.role = role == Role::out ? Role::scratch : Role::inout;
    return;
  }
  parameter.role = purpose == Purpose::plant && role == Role::in ? Role::inout : Role::in;
  parameter.per_step = has_steps;
}

}  // namespace

std::size_t Convention::count() const {
  return std::count_if(parameters.begin(), parameters.end(), [](const Parameter& parameter) {
    return parameter.role != Role::result && parameter.memory != Memory::symbol;
  });
}

std::vector<suite::Declared> Convention::signature() const {
  std::vector<suite::Declared> all;
  for (const suite::Declared& parameter : parameters) {
    if (parameter.memory != Memory::symbol) all.push_back(parameter);
  }
  return all;
}

Parameter one_number(const std::string& name, Role role, Scalar scalar,
                     const std::string& cpp_type) {
  return {{name, role, {scalar}, cpp_type, nullptr, cpp_type + " " + name, 0, Memory::host}};
}

Convention as_declared(const suite::Test& test) {
  Convention convention{.is_column_major = test.is_column_major};
  for (const suite::Declared& declared : test.declared) {
    convention.parameters.push_back({declared, test.steps && declared.role == Role::in});
  }
  return convention;
}

void spread_fields(const suite::Test& test, Convention& convention) {
  for (const Parameter& whole : std::exchange(convention.parameters, {})) {
    if (!whole.record) convention.parameters.push_back(whole);
    for (std::size_t i = whole.first; whole.record && i < whole.first + whole.count; ++i) {
      const suite::Argument& field = test.arguments[i];
      Parameter& part = convention.parameters.emplace_back(whole);
      part.name = field.name;
      part.type = field.type;
      part.cpp_type = field.cpp_type;
      part.record = nullptr;
      part.rank = field.dimensions.size();
      part.first = i;
      part.count = 1;
      if (part.role == Role::value && part.rank > 0) {
        part.role = Role::in;
        part.memory = Memory::host;
      }
    }
  }
}

Convention convention_of(const suite::Test& test, Purpose purpose) {
  Convention convention = as_declared(test);
  std::erase_if(convention.parameters, [&](const Parameter& parameter) {
    return parameter.role == Role::stream ||
           (parameter.role == Role::result && purpose != Purpose::reference);
  });
  for (Parameter& parameter : convention.parameters) {
    parameter.memory = Memory::host;
    change_role(parameter, purpose, test.steps.has_value());
  }
  if (purpose == Purpose::check) {
    Parameter& verdict = convention.parameters.emplace_back(
        one_number("verdict", Role::result, Scalar::boolean, "bool"));
    verdict.first = test.arguments.size();
    verdict.count = 1;
  }
  if (purpose != Purpose::plant) return convention;
  Parameter step = one_number("step", Role::value, Scalar::i32, "int");
  step.per_step = step.counts_steps = true;
  convention.parameters.insert(convention.parameters.begin(), step);
  if (test.helpers.at(purpose).language == suite::HostFunction::Language::fmu) {
    spread_fields(test, convention);
    convention.is_column_major = false;
  }
  return convention;
}

void add_returned_value(const suite::Test& test, Convention& of_check) {
  if (test.declared.back().role != Role::result) return;
  Parameter returned{test.declared.back(), test.steps.has_value()};
  returned.role = Role::value;
  returned.memory = Memory::host;
  of_check.parameters.insert(of_check.parameters.end() - 1, returned);
}

}  // namespace sil::code
