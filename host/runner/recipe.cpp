#include "host/runner/recipe.h"

#include <fmt/core.h>

#include "host/support/input_error.h"
#include "host/target/build_requests.h"
#include "host/target/generated_code.h"

namespace sil::runner {

Recipe::Recipe(const PlannedTest& planned, target::SourceFiles& files) {
  const suite::Test& test = planned.test;
  try {
    if (test.is_generated()) refusal = target::generated_code_of(test).refusal;
    for (const auto cases : by_defines(planned.cases)) {
      Group& group = groups.emplace_back(Group{cases,
                                               convention_of_code(test, files),
                                               {planned, cases, files},
                                               request_for_code(test, cases[0].defines, files)});
      code += group.code.SerializeAsString() + group.helpers.digest();
      group.code.set_is_unchecked(!planned.is_checked);
      group.code.set_accepts_draft(planned.accepts_draft);
    }
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("{}:{}: {}", test.suite, test.line, error.what()));
  }
}

}  // namespace sil::runner
