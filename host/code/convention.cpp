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

std::vector<Parameter> in_suites_order(const suite::Test& test) {
  std::vector<Parameter> all;
  all.reserve(test.declared.size());
  for (const suite::Declared& declared : test.declared)
    all.push_back({declared, test.steps && declared.role == Role::in});
  return all;
}

void put_parameters_first(std::vector<Parameter>& all) {
  std::ranges::stable_sort(all, {}, [](const Parameter& each) {
    return each.role == Role::result ? 3 : each.memory == Memory::symbol ? 2 : each.holder ? 1 : 0;
  });
}

// It also gets what its structs point to, and returns the one output that it is not given.
std::vector<Parameter> of_compiled_reference(const suite::Test& test) {
  std::vector<Parameter> all = taken_by_reference(test);
  const auto has = [&](const std::string& name) {
    return std::ranges::count(all, name, &Parameter::name) > 0;
  };
  for (Parameter& each : in_suites_order(test)) {
    const bool is_held = each.holder && has(each.holder->name);
    if (has(each.name) || (!is_held && !is_output(each.role))) continue;
    if (!is_held) {
      each.role = Role::result;
      each.rank = 0;
      each.holder.reset();
    }
    all.push_back(std::move(each));
  }
  return all;
}

bool holds_emx(const suite::Test& test, const Parameter& holder) {
  return std::ranges::any_of(test.declared, [&](const suite::Declared& each) {
    return is_in_emx(each) && each.holder->name == holder.name;
  });
}

}  // namespace

std::size_t Convention::count() const {
  return std::count_if(parameters.begin(), parameters.end(), [](const Parameter& parameter) {
    return parameter.role != Role::result && parameter.memory != Memory::symbol &&
           !parameter.holder;
  });
}

std::vector<suite::Declared> Convention::signature() const {
  std::vector<suite::Declared> all;
  for (const suite::Declared& parameter : parameters) {
    if (parameter.memory != Memory::symbol && !parameter.holder) all.push_back(parameter);
  }
  return all;
}

Parameter one_number(const std::string& name, Role role, Scalar scalar,
                     const std::string& cpp_type) {
  return {{name, role, {scalar}, cpp_type, nullptr, cpp_type + " " + name, 0, Memory::host}};
}

Parameter untyped_number(const std::string& name) {
  return one_number(name, Role::value, Scalar::i32, "int");
}

Convention as_declared(const suite::Test& test) {
  Convention convention{in_suites_order(test), test.is_column_major};
  put_parameters_first(convention.parameters);
  return convention;
}

std::vector<Parameter> taken_by_reference(const suite::Test& test) {
  const std::vector<Parameter> declared = in_suites_order(test);
  std::vector<Parameter> taken;
  for (const auto& [name, constant] : test.helpers.at(Purpose::reference).arguments.value()) {
    const auto argument = std::ranges::find(declared, name, &Parameter::name);
    Parameter& added =
        taken.emplace_back(argument != declared.end() ? *argument : untyped_number(name));
    added.holder.reset();
    added.constant = constant;
    if (argument == declared.end() && !constant) {
      added.setting = std::ranges::find(test.parameters, name, &suite::Parameter::name) -
                      test.parameters.begin();
    }
  }
  return taken;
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
  const suite::HostFunction& function = test.helpers.at(purpose);
  const bool is_compiled = function.language == suite::HostFunction::Language::compiled;
  Convention convention{in_suites_order(test), test.is_column_major};
  std::erase_if(convention.parameters, [&](const Parameter& parameter) {
    return parameter.role == Role::stream || parameter.is_null ||
           (parameter.record && parameter.count == 0 && !is_compiled &&
            !holds_emx(test, parameter)) ||
           (parameter.role == Role::result && purpose != Purpose::reference);
  });
  if (is_compiled && function.arguments) convention.parameters = of_compiled_reference(test);
  for (Parameter& parameter : convention.parameters) {
    parameter.memory = Memory::host;
    if (!is_compiled && !is_in_emx(parameter)) parameter.holder.reset();
    if (parameter.is_null) parameter.cpp_type = "void*";
    change_role(parameter, purpose, test.steps.has_value());
  }
  put_parameters_first(convention.parameters);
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
  if (function.language == suite::HostFunction::Language::fmu) {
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
  of_check.parameters.insert(of_check.parameters.begin() + std::ptrdiff_t(of_check.count()),
                             returned);
}

}  // namespace sil::code
