#include "host/plan/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "host/plan/plan.h"
#include "host/support/input_error.h"

namespace sil::plan {

std::vector<PlannedTest> select(std::vector<suite::Test> tests,
                                const std::vector<std::string>& globs, const std::string& case_id,
                                std::uint64_t seed, const ReadComparands& read_comparands) {
  if (tests.empty()) throw InputError("the suites hold no tests");
  std::erase_if(tests, [&](const suite::Test& test) {
    return !globs.empty() && std::none_of(globs.begin(), globs.end(), [&](const std::string& glob) {
      return ::fnmatch(glob.c_str(), test.name.c_str(), 0) == 0;
    });
  });
  if (tests.empty()) {
    throw InputError(fmt::format("no test matches --filter {}", fmt::join(globs, " or ")));
  }
  std::vector<PlannedTest> planned;
  for (suite::Test& test : tests) {
    Plan plan;
    if (case_id.empty()) {
      plan = plan_of(test, seed, read_comparands);
    } else if (auto found = find_case(test, seed, case_id)) {
      plan.cases.push_back(*std::move(found));
    }
    if (plan.cases.empty()) continue;
    planned.push_back(
        {.test = std::move(test), .cases = std::move(plan.cases), .notes = std::move(plan.notes)});
    if (case_id.empty()) planned.back().shrink_seed = seed;
  }
  if (planned.empty()) throw InputError(fmt::format("no test has the case {}", case_id));
  return planned;
}

CaseResult identity_of(const suite::Test& test, const Case& planned) {
  CaseResult result{.id = planned.id, .params = planned.params};
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    if (const auto& source = planned.arguments[i].source) {
      const suite::Argument& argument = test.arguments[i];
      const bool is_plants = test.has(suite::Purpose::plant) && argument.role == suite::Role::in &&
                             argument.inputs.empty();
      result.inputs.emplace_back(argument.name, is_plants ? "the plant" : source->text);
    }
  }
  return result;
}

std::vector<std::span<const Case>> by_defines(const std::vector<Case>& cases) {
  std::vector<std::span<const Case>> groups;
  for (auto first = cases.begin(); first != cases.end();) {
    const auto last = std::find_if(
        first, cases.end(), [&](const Case& planned) { return planned.defines != first->defines; });
    groups.emplace_back(first, last);
    first = last;
  }
  return groups;
}

}  // namespace sil::plan
