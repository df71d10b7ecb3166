#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <random>

#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/junit.h"
#include "host/report/markdown.h"
#include "host/report/trace.h"
#include "tests/unit/report/example_run.h"

namespace sil::report {
namespace {

using nlohmann::json;
using sil::testing::example_run;
using sil::testing::measured_run;
using sil::testing::run_with_text;
using ::testing::HasSubstr;

std::string query(const std::string& xml, const char* path) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(xml.c_str()));
  return pugi::xpath_query(path).evaluate_string(document);
}

TEST(Json, HasTheFixedFields) {
  const json run = json::parse(to_json(example_run()));
  EXPECT_EQ(run.at("format"), 1);
  EXPECT_EQ(run.at("seed"), 3);
  EXPECT_EQ(run.at("complete"), true);
  EXPECT_EQ(run.at("target").at("kind"), "gpu");
  const json& test = run.at("tests").at(1);
  EXPECT_EQ(test.at("suite"), "a/sil.toml");
  EXPECT_EQ(test.at("verdict"), "fail");
  EXPECT_EQ(test.at("findings").at(0),
            json::parse(R"({"kind": "mismatch", "case": "3f9a1c-257", "arg": "y", "step": null,
    "message": "2 of 514 elements are wrong", "hints": ["Check the last block."],
    "lines": [{"file": "scan.cu", "line": 12}],
    "elements": [{"index": [256, 1], "got": 1.5, "want": 2.25, "allowance": 1e-5},
                 {"index": [3, 0], "got": "nan", "want": "-inf", "allowance": 0}]})"));
  EXPECT_EQ(test.at("cases").at(0),
            json::parse(R"json({"id": "3f9a1c-7", "params": {"n": 7, "a": 2.5},
    "inputs": {"x": "normal(0, 1)"}, "verdict": "pass", "inconclusive": false,
    "from_shrinking": false, "printed": "", "steps": null,
    "bytes": 0, "timing": null, "baseline": null,
    "target_seconds": 1e-5, "reference_seconds": null,
    "outputs": [{"name": "y", "method": "derived", "ratio": 0.03, "resolution": 2e-6,
                 "worst": {"index": [3], "got": 1, "want": 1, "allowance": 1e-5}}]})json"));
}

TEST(Json, KeepsLargeIntegersExact) {
  RunResult run = example_run();
  run.tests[1].findings[0].elements[0].got = UINT64_MAX;
  EXPECT_THAT(to_json(run), HasSubstr("18446744073709551615"));
}

TEST(Junit, HasASuitePerFileAndACasePerTest) {
  const std::string xml = to_junit(example_run());
  EXPECT_EQ(query(xml, "concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped)"), "4111");
  EXPECT_EQ(query(xml, "count(//testsuite)"), "2");
  EXPECT_EQ(query(xml, "//testsuite[@name='a/sil.toml']/@failures"), "1");
  EXPECT_EQ(query(xml, "count(//testcase[@name='saxpy']/*)"), "0");
  EXPECT_EQ(query(xml, "//testcase[@name='scan']/failure/@type"), "mismatch");
  EXPECT_THAT(query(xml, "//failure"), HasSubstr("--case 3f9a1c-257"));
  EXPECT_EQ(query(xml, "//testcase[@name='broken']/error/@message"), "k.cu does not compile");
  EXPECT_EQ(query(xml, "//testcase[@name='tensor']/skipped/@message"), "inline PTX");
}

TEST(Junit, AnIncompleteOrEmptyRunIsNotGreen) {
  RunResult run = example_run();
  run.tests.resize(1);
  EXPECT_EQ(query(to_junit(run), "/*/@errors"), "0");
  run.complete = false;
  run.problem = "interrupted";
  EXPECT_EQ(query(to_junit(run), "/*/@errors"), "1");
  EXPECT_THAT(query(to_junit(run), "//error/@message"), HasSubstr("interrupted"));
  EXPECT_EQ(query(to_junit(RunResult()), "//error/@message"), "no test ran");
}

TEST(Markdown, SumsUpWithTheFailuresFirst) {
  const std::string text = to_markdown(std::array{measured_run()});
  EXPECT_THAT(text, ::testing::StartsWith("### silpil: 1 failed, 1 error, 1 passed, 1 skipped"));
  EXPECT_THAT(text, HasSubstr("- **fail** `scan` in `a/sil.toml:9`\n"
                              "  - mismatch: `2 of 514 elements are wrong`\n"
                              "  - repeat: `sil run a/sil.toml --filter scan --case 3f9a1c-257`\n"
                              "- **error** `broken`"));
  EXPECT_THAT(text, HasSubstr("| `saxpy` | `3f9a1c-7` | 20.0 us | 5.0% | 25.0 us | 30.0 us | "
                              "100 GB/s  10% | 15.0 us | +25.0% | `cupti warm` | `unstable` |"));
}

TEST(Markdown, KeepsUsersTextInCodeAndFitsAComment) {
  RunResult run = measured_run();
  run.tests[0].name = "a|b";
  run.tests[1].name = "`` @all <img>\n# x`";
  EXPECT_THAT(to_markdown({&run, 1}),
              ::testing::AllOf(HasSubstr("- **fail** ``` `` @all <img>\\x0a# x` ``` in"),
                               HasSubstr("| `a\\x7cb` |")));
  run = run_with_text(std::string(100'000, '`'));
  run.tests.resize(5000, example_run().tests[1]);
  EXPECT_LT(to_markdown(std::vector(8, run)).size(), 65'536);
}

TEST(Reports, MarkupStaysText) {
  const std::string text = "]]></failure><a b=\"&amp;\xC3\xA9";
  EXPECT_EQ(query(to_junit(run_with_text(text)), "//failure/../@name"), text);
  EXPECT_EQ(json::parse(to_json(run_with_text(text))).at("tests").at(1).at("name"), text);
}

TEST(Reports, SurviveAnyBytes) {
  std::mt19937 random(1);
  for (int i = 0; i < 100; ++i) {
    std::string text = "\xEF\xBF\xBF\xED\xA0\x80";
    for (int j = 0; j < 30; ++j) text += static_cast<char>(random());
    const RunResult run = run_with_text(text);
    EXPECT_TRUE(json::accept(to_json(run)));
    EXPECT_TRUE(json::accept(to_trace({&run, 1})));
    for (const std::string& page : {to_markdown({&run, 1}), to_html({&run, 1})}) {
      EXPECT_NO_THROW(static_cast<void>(json(page).dump()));
      EXPECT_THAT(page, ::testing::Not(HasSubstr("\x1b")));
    }
    const std::string xml = to_junit(run);
    EXPECT_EQ(query(xml, "count(//testcase)"), "5");
    // The XML parser is lenient about characters, and this refuses invalid UTF-8.
    EXPECT_NO_THROW(static_cast<void>(json(xml).dump()));
    EXPECT_THAT(xml, ::testing::Not(::testing::AnyOf(HasSubstr("\xEF\xBF\xBF"), HasSubstr("&#"))));
    EXPECT_TRUE(
        std::all_of(xml.begin(), xml.end(), [](unsigned char c) { return c >= ' ' || c == '\n'; }));
  }
}

}  // namespace
}  // namespace sil::report
