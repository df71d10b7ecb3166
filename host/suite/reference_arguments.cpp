// Which of a test's arguments and parameters its reference takes, and in what order.
#include <fmt/format.h>

#include <algorithm>

#include "host/suite/enums.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {
using Takings = std::vector<HostFunction::Taking>;

class ArgumentMatcher {
 public:
  explicit ArgumentMatcher(const Test& test)
      : test_(test), reference_(test.helpers.at(Purpose::reference)) {}

  // Throws Mistake.
  void check(const Takings& listed) const {
    for (const HostFunction::Taking& each : listed) {
      if (each.constant) continue;
      if (!is_available(each.name)) {
        throw Mistake(fmt::format("the reference can't be given {}; it may get {}",
                                  in_quotes(each.name), fmt::join(available(), ", ")));
      }
      const Declared* declared = declared_of(each.name);
      if (declared != nullptr && is_array(declared->role) && times_given(*declared, listed) > 1)
        throw Mistake(fmt::format("the reference would be given {} twice", each.name));
    }
    if (!gives_all_outputs(listed, true)) {
      throw Mistake(
          "the reference must be given each output, but for one of a single element "
          "that it returns");
    }
  }

  // Nothing if it takes them just as they are declared, or if that must be assumed.
  [[nodiscard]] std::optional<Takings> inferred(const std::vector<cxx::Overload>& overloads) const {
    const Takings plain = by_position(false);
    for (const cxx::Overload& overload : overloads) {
      const std::optional<Takings> named = by_name(overload);
      if (!named) continue;
      // Parameters that have defaults may be meant for the rest, under other names.
      const bool is_start = std::ranges::mismatch(*named, plain).in1 == named->end();
      if (!is_start || overload.parameters.size() < plain.size()) return named;
    }
    const auto takes_all = [&](const Takings& given) {
      return std::ranges::any_of(overloads, [&](const cxx::Overload& each) {
        return each.parameters.size() == given.size();
      });
    };
    if (takes_all(plain)) return std::nullopt;
    if (Takings with_nulls = by_position(true); takes_all(with_nulls)) return with_nulls;
    const Takings completed = with_defaults(plain, overloads);
    return completed == plain ? std::nullopt : std::optional(completed);
  }

  // A script fills in its own.
  [[nodiscard]] Takings with_defaults(Takings given,
                                      const std::vector<cxx::Overload>& overloads) const {
    for (const cxx::Overload& overload : overloads) {
      if (overload.parameters.size() == given.size() || reference_.is_script()) return given;
    }
    for (const cxx::Overload& overload : overloads) {
      Takings all = given;
      while (all.size() < overload.parameters.size()) {
        const auto constant = value_of_literal(overload.parameters[all.size()].default_value);
        if (!constant) break;
        all.push_back({"", constant});
      }
      if (all.size() == overload.parameters.size()) return all;
    }
    return given;
  }

 private:
  [[nodiscard]] const Declared* declared_of(const std::string& name) const {
    const auto found = std::ranges::find(test_.declared, name, &Declared::name);
    return found == test_.declared.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool may_take(const Declared& declared) const {
    if (reference_.is_script())
      return (declared.role == Role::value && (!declared.record || declared.count > 0)) ||
             is_input(declared.role);
    return declared.role != Role::stream && declared.role != Role::result;
  }

  [[nodiscard]] std::vector<std::string> available() const {
    std::vector<std::string> names;
    for (const Declared& declared : test_.declared) {
      if (may_take(declared)) names.push_back(declared.name);
    }
    const auto is_number = [](const Value& value) { return value.numbers.size() == 1; };
    for (const Parameter& parameter : test_.parameters) {
      if (declared_of(parameter.name) == nullptr &&
          std::ranges::all_of(parameter.values, is_number))
        names.push_back(parameter.name);
    }
    return names;
  }

  [[nodiscard]] bool is_available(const std::string& name) const {
    return std::ranges::count(available(), name) > 0;
  }

  // `img.data` also goes by `img_data`, and by `data` if no other array does.
  [[nodiscard]] std::optional<std::string> meaning_of(const std::string& name) const {
    if (is_available(name)) return name;
    std::vector<std::string> found;
    for (const std::string& each : available()) {
      std::string joined = each;
      std::ranges::replace(joined, '.', '_');
      if (joined == name || each.ends_with("." + name)) found.push_back(each);
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
  }

  [[nodiscard]] Takings by_position(bool with_nulls) const {
    Takings all;
    for (const Declared& declared : test_.declared) {
      if (may_take(declared) && (with_nulls || !declared.is_null) &&
          (reference_.is_script() || !declared.holder))
        all.push_back({declared.name});
    }
    return all;
  }

  [[nodiscard]] std::optional<Takings> by_name(const cxx::Overload& overload) const {
    Takings all;
    for (const cxx::Overload::Parameter& parameter : overload.parameters) {
      if (const auto meaning = meaning_of(parameter.name)) {
        all.push_back({*meaning});
        continue;
      }
      if (reference_.is_script() && !parameter.default_value.empty()) break;
      const std::optional<Number> constant = value_of_literal(parameter.default_value);
      if (!constant) return std::nullopt;
      all.push_back({"", constant});
    }
    return gives_all_outputs(all, overload.returns_value) ? std::optional(all) : std::nullopt;
  }

  [[nodiscard]] std::ptrdiff_t times_given(const Declared& array, const Takings& given) const {
    return std::ranges::count_if(given, [&](const HostFunction::Taking& each) {
      return each.name == array.name ||
             (array.holder && !reference_.is_script() && each.name == array.holder->name);
    });
  }

  [[nodiscard]] bool gives_all_outputs(const Takings& given, bool may_return) const {
    if (reference_.is_script()) return true;
    for (const Declared& declared : test_.declared) {
      if (!is_output(declared.role) || times_given(declared, given) > 0) continue;
      const auto is_one = [](const Expression& size) { return size.text() == "1"; };
      const bool is_single =
          declared.role == Role::result ||
          (!declared.record &&
           std::ranges::all_of(test_.arguments[declared.first].dimensions, is_one));
      if (!is_single || !std::exchange(may_return, false)) return false;
    }
    return true;
  }

  const Test& test_;
  const HostFunction& reference_;
};

}  // namespace

void match_reference_arguments(const CodeRules& rules, Test& test) {
  if (!test.has(Purpose::reference)) return;
  HostFunction& reference = test.helpers.at(Purpose::reference);
  const std::vector<cxx::Overload> overloads = rules.overloads_of(reference);
  const ArgumentMatcher matcher(test);
  if (reference.arguments) {
    at_line(test.line_of("reference"), [&] { matcher.check(*reference.arguments); });
    reference.arguments = matcher.with_defaults(*reference.arguments, overloads);
  } else {
    reference.arguments = matcher.inferred(overloads);
  }
}

}  // namespace sil::suite
