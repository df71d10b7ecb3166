#include "host/code/calling.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/suite/enums.h"

namespace sil::code {
namespace {
using cxx::Overload;
using suite::Role;

bool is_overloaded(const std::vector<Overload>& overloads) {
  const auto definitions = std::ranges::count(overloads, true, &Overload::is_definition);
  std::set<std::string_view> declarations;
  for (const Overload& each : overloads) {
    if (!each.is_definition) declarations.insert(each.text);
  }
  return definitions > 1 || declarations.size() > 1;
}

// The one that has defaults for all parameters after the first `given`, or null.
const Overload* with_defaults_after(std::size_t given, const std::vector<Overload>& overloads) {
  const auto found = std::ranges::find_if(overloads, [&](const Overload& each) {
    return each.parameters.size() > given && !each.parameters[given].default_value.empty();
  });
  return found == overloads.end() ? nullptr : &*found;
}

// Does nothing unless all are plain numbers or null.
bool add_defaults(const Overload& overload, Convention& convention) {
  std::vector<Convention::Parameter> added;
  for (std::size_t i = convention.count(); i < overload.parameters.size(); ++i) {
    const auto value = suite::value_of_literal(overload.parameters[i].default_value);
    if (!value) return false;
    added.push_back(untyped_number(overload.parameters[i].name));
    added.back().constant = value;
  }
  convention.parameters.insert(convention.parameters.begin() + std::ptrdiff_t(convention.count()),
                               added.begin(), added.end());
  return true;
}

// Whether this holds of the parameter in each overload that could take `count` arguments.
bool holds_in_all(const std::vector<Overload>& overloads, std::size_t count, std::size_t index,
                  bool (*predicate)(const Overload::Parameter&)) {
  bool has_any = false;
  for (const Overload& each : overloads) {
    const std::size_t taken = each.parameters.size();
    if (taken < count || (taken > count && each.parameters[count].default_value.empty())) continue;
    if (!predicate(each.parameters[index])) return false;
    has_any = true;
  }
  return has_any;
}

}  // namespace

void choose_call(const suite::Test& test, const std::vector<Overload>& overloads,
                 Convention& convention, Export& called) {
  called.constructor_parameters = std::ranges::count_if(
      test.declared,
      [](const suite::Declared& each) { return each.is_for_object && !each.holder; });
  const std::size_t first = called.constructor_parameters;
  const std::size_t given = convention.count() - first;
  const Overload* with_defaults = with_defaults_after(given, overloads);
  const bool needs_deduction =
      !test.function.ends_with('>') && std::ranges::any_of(overloads, &Overload::is_template);
  const bool is_entry = test.kind == suite::Test::Kind::entry;
  if (test.has_object) {
    called.call = Export::Call::as_member;
  } else if ((is_entry && (is_overloaded(overloads) || needs_deduction)) ||
             (with_defaults != nullptr && !add_defaults(*with_defaults, convention) && is_entry)) {
    called.call = Export::Call::by_name;
  }

  called.signature = convention.signature();
  const bool is_by_address = called.call == Export::Call::by_address;
  for (std::size_t i = 0; i < first + given; ++i) {
    suite::Declared& argument = called.signature[i];
    if (argument.enumeration) argument.cpp_type = argument.enumeration->name;
    const auto is_always = [&](bool (*predicate)(const Overload::Parameter&)) {
      return i >= first && holds_in_all(overloads, given, i - first, predicate);
    };
    // An input need not be const, and a struct may be taken by its address.
    if ((argument.role == Role::in &&
         (!is_by_address || is_always([](const auto& each) { return !each.is_const; }))) ||
        (argument.role == Role::value && argument.record && !is_by_address &&
         is_always([](const auto& each) { return each.is_pointer; })))
      argument.role = Role::inout;
  }
}

std::string explain_no_fit(const suite::Test& test, const std::vector<Overload>& overloads) {
  std::vector<std::string> declared;
  for (const suite::Declared& each : as_declared(test).signature()) {
    if (each.role != Role::result) declared.push_back(each.declaration);
  }
  std::string text = fmt::format("`args` fits no form of {}\n  args: ({})", test.function,
                                 fmt::join(declared, ", "));
  const bool has_definition = std::ranges::any_of(overloads, &Overload::is_definition);
  for (const Overload& each : overloads) {
    if (each.is_definition == has_definition) text += "\n  form: " + each.text;
  }
  if (std::ranges::any_of(overloads, &Overload::is_template))
    text += "\nName a template with its arguments, as in \"reduce<float, 256>\".";
  return text;
}

}  // namespace sil::code
