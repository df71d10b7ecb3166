#include "host/reference/script_arguments.h"

#include <fmt/format.h>

#include <sstream>

namespace sil::reference {
namespace {
using suite::Purpose;
using suite::Role;
using Names = std::vector<std::string>;

// The answer to the command "arity".
struct Arity {
  std::size_t least = 0;
  std::size_t most = 0;
  // Of the parameters that have defaults, which follow the first `least`.
  Names optional;

  [[nodiscard]] bool admits(const Names& given) const {
    return given.size() >= least && given.size() <= most;
  }

  // Whether an argument from `first` on would replace the default of a parameter with another name.
  [[nodiscard]] bool is_misplaced(const Names& given, std::size_t first) const {
    for (std::size_t i = std::max(first, least); i < given.size(); ++i) {
      if (i - least < optional.size() && optional[i - least] != given[i]) return true;
    }
    return false;
  }
};

Arity arity_of(Script& script) {
  std::istringstream words(script.ask("arity"));
  Arity arity;
  words >> arity.least >> arity.most;
  for (std::string name; words >> name;) arity.optional.push_back(name);
  return arity;
}

Names names_given(const Script& script) {
  Names names;
  for (const code::Convention::Parameter& parameter : script.given())
    names.push_back(parameter.name);
  return names;
}

}  // namespace

bool choose_arguments(Script& script) {
  const Arity arity = arity_of(script);
  const Names without_scratch = names_given(script);
  script.takes_scratch = script.purpose == Purpose::check || script.purpose == Purpose::plant;
  const Names all = names_given(script);
  const auto first_scratch =
      static_cast<std::size_t>(std::ranges::mismatch(all, without_scratch).in1 - all.begin());
  if (arity.admits(without_scratch) &&
      (!arity.admits(all) || arity.is_misplaced(all, first_scratch))) {
    script.takes_scratch = false;
    return false;
  }

  if (const suite::Declared& last = script.test.declared.back();
      script.purpose == Purpose::check && last.role == Role::result) {
    Names with_result = all;
    with_result.push_back(last.name);
    if (arity.admits(with_result) && !arity.is_misplaced(with_result, all.size())) {
      code::add_returned_value(script.test, script.convention);
      return true;
    }
  }
  if (arity.admits(all)) return false;
  throw Interpreter::Failure(FindingKind::mismatch,
                             fmt::format("takes {} arguments, but is given {}: ({})",
                                         all.size() < arity.least ? arity.least : arity.most,
                                         all.size(), fmt::join(all, ", ")));
}

}  // namespace sil::reference
