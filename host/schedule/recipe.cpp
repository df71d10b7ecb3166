#include "host/schedule/recipe.h"

#include <fmt/core.h>

#include "host/support/input_error.h"
#include "host/target/build_requests.h"

namespace sil::schedule {

Recipe::Recipe(const plan::PlannedTest& planned, target::SourceFiles& files) {
  const suite::Test& test = planned.test;
  try {
    for (const auto cases : plan::by_defines(planned.cases)) {
      target::CodeToBuild wanted = target::code_of(test, cases[0].defines, files);
      refusal = std::move(wanted.refusal);
      Group& group = groups.emplace_back(Group{
          cases, std::move(wanted.convention), {planned, cases, files}, std::move(wanted.request)});
      code += group.code.SerializeAsString() + group.helpers.digest();
      group.code.set_is_unchecked(!planned.is_checked);
      group.code.set_accepts_draft(planned.accepts_draft);
    }
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("{}:{}: {}", test.suite, test.line, error.what()));
  }
}

}  // namespace sil::schedule
