// Results that are read again, by --resume, --baseline, `sil compare` and `sil report`.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "common/os/files.h"
#include "host/report/comparison.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/json_reader.h"
#include "host/report/markdown.h"
#include "host/support/input_error.h"
#include "tests/support/locations.h"
#include "tests/unit/report/example_run.h"

namespace sil::report {
namespace {

using sil::testing::example_run;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<RunResult> two_boards() {
  std::vector<RunResult> runs = {sil::testing::measured_run(), example_run()};
  runs[1].baseline = runs[0].baseline;
  runs[0].target.board = "a";
  runs[0].target.conditions = {.model = "Nano", .gpu_mhz = 76.8, .rails = {{"IN", 2.5}}};
  runs[0].tests[0].fingerprint = "f";
  runs[0].tests[0].cases[0].params = {
      {"big", UINT64_MAX}, {"low", INT64_MIN}, {"on", true}, {"T", "half"}};
  runs[1].target.board = "b";
  runs[1].complete = false;
  runs[1].problem = "lost";
  return runs;
}

TEST(StoredResults, AreReadBackWhole) {
  for (const std::string& text : {to_json(example_run()), to_json(two_boards())}) {
    EXPECT_EQ(to_json(runs_from_json(text, "r.json")), text);
    EXPECT_EQ(to_json(runs_from_json("\xEF\xBB\xBF" + text, "r.json")), text);
  }
}

TEST(StoredResults, OfAnEarlierReleaseOpenWhole) {
  using nlohmann::json;
  const std::string stored =
      os::read_file(sil::testing::source_root() / "tests/corpus/results_format_1.json");
  const json again = json::parse(to_json(runs_from_json(stored, "r.json")));
  // Fields may have been added, and nothing else.
  for (const json& change : json::diff(json::parse(stored), again))
    EXPECT_EQ(change.at("op"), "add") << change;
  EXPECT_EQ(again.at("tests").size(), 2);
}

TEST(StoredResults, NeedOnlyTheFieldsThatFormatOneBeganWith) {
  const auto runs =
      runs_from_json(R"({"format": 1, "seed": 4, "complete": true, "target": {"kind": "gpu"},
    "tests": [{"suite": "s", "name": "t", "verdict": "fail", "findings": [{"kind": "race"}]}]})",
                     "r.json");
  EXPECT_EQ(runs.at(0).seed, 4);
  EXPECT_EQ(runs[0].tests.at(0).findings.at(0).kind, FindingKind::race);
}

TEST(StoredResults, AnythingElseIsRefusedWithItsCause) {
  const std::string whole = to_json(example_run());
  for (const auto& wrong : std::vector<std::pair<std::string, std::string>>{
           {"", "r.json: cannot read"},
           {whole.substr(0, whole.find('\n', 500)), "unexpected end"},
           {"[]", "not the results of a run"},
           {R"({"format": 2, "tests": []})", "its format is 2"},
           {std::string(100000, '['), "nested too deeply"}}) {
    EXPECT_THAT([&] { runs_from_json(wrong.first, "r.json"); },
                ThrowsMessage<InputError>(HasSubstr(wrong.second)));
  }
}

TEST(StoredResults, ACountThatFitsNoIntegerIsRefused) {
  nlohmann::json damaged = nlohmann::json::parse(to_json(two_boards()));
  damaged.at("tests").at(0).at("line") = 1e300;
  EXPECT_THAT([&] { (void)runs_from_json(damaged.dump(), "r.json"); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("r.json: 1e+300 is out of range")));
}

TEST(StoredResults, AnyValueInAnyPlaceIsReadOrRefused) {
  using nlohmann::json;
  const json whole = json::parse(to_json(two_boards()));
  const json leaves = whole.flatten();
  const std::vector<json> values = {nullptr,       -1, 1e300, "x", "nan", true, json::array({1}),
                                    json::object()};
  std::mt19937 random(5);
  int read = 0;
  for (int trial = 0; trial < 400; ++trial) {
    json::json_pointer place(std::next(leaves.begin(), random() % leaves.size()).key());
    while (!place.empty() && random() % 3 == 0) place.pop_back();
    json damaged = whole;
    damaged[place] = values[random() % values.size()];
    try {
      const auto runs = runs_from_json(damaged.dump(), "r.json");
      EXPECT_THAT(compare_runs(runs.front(), "a", runs.back(), "b").text,
                  HasSubstr("Verdicts differ"));
      EXPECT_THAT(to_html(runs), HasSubstr("</html>"));
      EXPECT_THAT(to_markdown(runs), HasSubstr("### silpil"));
      ++read;
    } catch (const InputError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr("r.json: "));
    }
  }
  EXPECT_GT(read, 50);
}

TEST(Comparison, ShowsVerdictErrorAndTimeOfEachTest) {
  RunResult first = example_run();
  first.tests[0].cases.resize(1);
  RunResult second = first;
  EXPECT_EQ(compare_runs(first, "a", second, "b").disagreements, 0);

  second.tests[0].suite = "../a/sil.toml";
  second.tests[0].cases[0].target_seconds = 4e-5;
  second.tests[0].cases[0].outputs[0].ratio = 0.5;
  second.tests[1].cases[0].verdict = Verdict::fail;
  second.tests.pop_back();
  const Comparison comparison = compare_runs(first, "a", second, "b");
  EXPECT_EQ(comparison.disagreements, 2);
  EXPECT_THAT(
      comparison.text,
      AllOf(ContainsRegex("\n  saxpy +pass +pass +0.03 +0.5 +10.0 us +40.0 us +4.00\n"),
            HasSubstr("1 of 2 common cases differ: 3f9a1c-7 (pass, fail)"), HasSubstr("missing")));
}

}  // namespace
}  // namespace sil::report
