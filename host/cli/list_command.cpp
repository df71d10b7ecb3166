#include "host/cli/list_command.h"

#include <fmt/format.h>

#include <iostream>

#include "host/cli/command.h"
#include "host/report/json.h"
#include "host/report/text.h"
#include "host/session/selection.h"

namespace sil::cli {
namespace {

using report::printable;

// `planned` must outlive it.
report::ListedTest outline_of(const plan::PlannedTest& planned, bool with_cases) {
  const suite::Test& test = planned.test;
  return {test.suite, test.line, test.name, with_cases ? planned.cases.size() : 0,
          [&](std::size_t index) { return plan::identity_of(test, planned.cases[index]); }};
}

std::string line_of(const CaseResult& each) {
  std::vector<std::string> parts;
  parts.reserve(each.params.size() + each.inputs.size());
  for (const auto& [name, value] : each.params)
    parts.push_back(name + "=" + report::text_of(value));
  for (const auto& [name, source] : each.inputs)
    parts.push_back(fmt::format("{}={}", name, source));
  return printable(fmt::format("    {:<14} {}", each.id, fmt::join(parts, ", ")));
}

}  // namespace

int list_command(const RunOptions& options, const Listing& listing) {
  session::Tests tests = session::tests_at(options.paths, options);
  if (std::optional<Shard> shard = options.shard)
    tests = session::tests_of_shard(tests, options, options.first_board(), *shard);
  std::vector<report::ListedTest> outlines;
  outlines.reserve(tests.size());
  for (const plan::PlannedTest& planned : tests)
    outlines.push_back(outline_of(planned, listing.with_cases));
  if (listing.as_json) {
    report::write_listing(outlines, [](std::string_view piece) { std::cout << piece; });
    return kExitPassed;
  }
  std::size_t cases = 0;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const suite::Test& test = tests[i].test;
    if (i == 0 || test.suite != tests[i - 1].test.suite) std::cout << printable(test.suite) << '\n';
    std::cout << printable(fmt::format("  {}: {} {}, {}", test.name,
                                       test.kind == suite::Test::Kind::kernel ? "kernel" : "entry",
                                       test.function,
                                       report::counted(tests[i].cases.size(), "case")))
              << '\n';
    for (std::size_t each = 0; each < outlines[i].cases; ++each)
      std::cout << line_of(outlines[i].case_at(each)) << '\n';
    cases += tests[i].cases.size();
  }
  std::cout << report::counted(tests.size(), "test") << ", " << report::counted(cases, "case")
            << '\n';
  return kExitPassed;
}

}  // namespace sil::cli
