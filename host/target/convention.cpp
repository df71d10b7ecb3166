#include "host/target/convention.h"

#include <algorithm>
#include <regex>

namespace sil::target {
namespace {
using suite::Memory;
using suite::Purpose;
using suite::Role;
using Parameter = Convention::Parameter;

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

// Each field of a struct becomes a parameter of its own.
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

// How many sizes `next` has, if it holds those of `array`.
std::size_t sizes_for(const std::string& array, const std::string& next) {
  static const std::regex kData(R"((\w+)_data\s*\[\d*\]$)");
  static const std::regex kSize(R"((\w+)_size\s*\[([1-9])\]$)");
  constexpr std::size_t kLongest = 256;
  std::smatch data;
  std::smatch size;
  const bool is_pair = array.size() + next.size() < kLongest &&
                       std::regex_search(array, data, kData) &&
                       std::regex_search(next, size, kSize) && data[1] == size[1];
  return is_pair ? std::stoul(size[2]) : 0;
}

void add_sizes(const std::vector<std::string>& written, Convention& convention) {
  std::vector<Parameter> all = convention.parameters;
  for (std::size_t i = 0; i + 1 < written.size() && i < all.size(); ++i) {
    const std::size_t sizes = sizes_for(written[i], written[i + 1]);
    const bool is_named = i + 1 < all.size() && all[i + 1].name.ends_with("_size");
    if (sizes == 0 || is_named || !is_array(all[i].role) || all[i].memory != Memory::host) continue;
    Parameter size = one_number(all[i].name + "_size", Role::size, Scalar::i32, "int");
    size.rank = sizes;
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(++i), size);
  }
  if (Convention{all}.count() == written.size()) convention.parameters = std::move(all);
}

void put_on_device(const std::set<std::size_t>& inputs, Convention& convention) {
  std::size_t position = 0;
  for (Parameter& parameter : convention.parameters) {
    if (parameter.role == Role::out || parameter.memory == Memory::symbol) continue;
    if (inputs.contains(position++) && is_array(parameter.role)) parameter.memory = Memory::device;
  }
}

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

Convention convention_of_code(const suite::Test& test, const Written& written) {
  Convention convention = as_declared(test);
  if (test.is_mex()) {
    put_on_device(written.gpu_inputs, convention);
    spread_fields(test, convention);
    // The runtime copies whatever the function has made into these.
    for (Parameter& parameter : convention.parameters) {
      if (parameter.role == Role::out && parameter.memory != Memory::symbol)
        parameter.memory = Memory::host;
    }
  } else if (test.is_generated()) {
    spread_fields(test, convention);
  } else if (test.kind == suite::Test::Kind::entry &&
             written.parameters.size() > convention.count()) {
    add_sizes(written.parameters, convention);
  }
  return convention;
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

}  // namespace sil::target
