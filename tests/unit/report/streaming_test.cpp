#include <gtest/gtest.h>

#include "host/report/json.h"
#include "host/report/json_document.h"
#include "tests/unit/report/example_run.h"

namespace sil::report {
namespace {

TEST(StreamedJson, IsTheTextOfTheWholeDocument) {
  const std::vector<RunResult> runs = {sil::testing::measured_run(), RunResult{},
                                       sil::testing::run_with_text("a\n\"b\xff")};
  for (const std::span<const RunResult> some : {std::span(runs), std::span(runs).subspan(1, 1)}) {
    EXPECT_EQ(to_json(some),
              document_of(some).dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
  }
}

TEST(Results, ShareTheirCasesUntilOneChanges) {
  const TestResult original = sil::testing::example_run().tests[0];
  TestResult copy = original;
  EXPECT_EQ(copy.cases.data(), original.cases.data());
  copy.cases[0].verdict = Verdict::fail;
  EXPECT_EQ(original.cases[0].verdict, Verdict::pass);
  EXPECT_EQ(copy.cases[0].verdict, Verdict::fail);
}

}  // namespace
}  // namespace sil::report
