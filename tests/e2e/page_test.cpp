// The page of --html, as a browser shows it.
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "host/report/json.h"
#include "tests/project/project.h"
#include "tests/support/locations.h"
#include "tests/unit/report/example_run.h"

namespace sil::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// What the tests' scripts can use. Each script is the body of an async function.
constexpr const char* kBeforePage = R"(<script>
const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
const every = (selector) => [...document.querySelectorAll(selector)];
const textsOf = (selector) => every(selector).map((element) => element.textContent);
const openAll = async () => {
  for (let depth = 0; depth < 2; ++depth) {
    for (const details of every("details")) details.open = true;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
};
const searchFor = (words) => {
  every("input[type=search]")[0].value = words;
  every("input[type=search]")[0].dispatchEvent(new Event("input"));
  return textsOf(".name");
};
</script>)";

constexpr const char* kAfterPage = R"(<script>
(async () => { SCRIPT })().catch((error) => faults.push(String(error))).then((seen) => {
  const bytes = new TextEncoder().encode(JSON.stringify({ faults, seen }));
  document.body.textContent = `seen:${[...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("")}:`;
});
</script></body>)";

class Page : public Project {
 protected:
  void SetUp() override { SIL_NEEDS(os::find_program("chromium"), "chromium"); }

  void report(const RunResult& run) const {
    write("stored.json", report::to_json(run));
    const os::Finished made = os::run(command("sil", {"report", "stored.json"}), 5min);
    ASSERT_EQ(made.output, "Wrote stored.html\n");
  }

  // What the script returns in the page, which must have had no fault.
  Json seen(const std::string& script, const std::string& page = "stored.html",
            const Words& flags = {}) const {
    std::string text = os::read_file(path(page));
    EXPECT_LT(text.size(), 5'000'000);
    boost::replace_first(text, "</head>", kBeforePage + std::string("</head>"));
    boost::replace_last(text, "</body>",
                        boost::replace_first_copy(std::string(kAfterPage), "SCRIPT", script));
    write("probed.html", text);
    os::Command browser{{"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                         "--user-data-dir=" + path("profile").string(),
                         "--virtual-time-budget=5000", "--dump-dom", path("probed.html").string()}};
    browser.arguments.insert(browser.arguments.end(), flags.begin(), flags.end());
    const std::string dom = os::run(browser, 3min).output;
    const std::size_t start = dom.find("<body>seen:");
    if (start == std::string::npos) throw std::runtime_error(dom.substr(0, 3000));
    const std::size_t first = dom.find(':', start) + 1;
    const Json told =
        Json::parse(boost::algorithm::unhex(dom.substr(first, dom.find(':', first) - first)));
    EXPECT_THAT(told.at("faults"), IsEmpty());
    return told.value("seen", Json());
  }
};

TEST_F(Page, ExplainsTheFailuresOfARealRun) {
  write("k.cu", std::string(kScaleKernel) + R"(__global__ void corner(const float* x, float* y) {
  const int i = blockIdx.x * 300 + threadIdx.x;
  y[i] = blockIdx.x >= 96 && threadIdx.x < 30 ? 7 : 2 * x[i];
}
__global__ void stray(int n, const float* x, float* y) { INDEX; if (i <= n) y[i] = 2 * x[i % n]; }
)");
  write("r.cpp", std::string(kScaleReference) +
                     "void corner(const float* x, float* y) { scale(128 * 300, x, y); }");
  write("sil.toml", std::string(kScaleDefaults) + R"toml([tests]
scale = { kernel = "scale" }
stray = { kernel = "stray" }
[tests.corner]
kernel = "corner"
args = ["in float x[128][300]", "out float y[128][300]"]
grid = 128
block = 300
reference = "r.cpp:corner"
params = {}
)toml");
  const Ran ran = run("sil", {".", (source_root() / "kernels/closed_loop").string(), "--target",
                              "cpu", "--html", "page.html", "--markdown", "summary.md"});
  ASSERT_EQ(ran.code, 1) << ran.output;
  EXPECT_THAT(os::read_file(path("summary.md")), HasSubstr("- **fail** `corner`"));
  const Json page = seen(R"(
    const opened = textsOf("details[open] > summary .name");
    await openAll();
    const box = (rect) => ["x", "y", "width"].map((name) => Number(rect.getAttribute(name)));
    const marks = [...every("svg.map[aria-label]").at(-1).children].map(box);
    return { title: document.title, opened, names: textsOf(".name"), run: textsOf(".run")[0],
      marked: textsOf(".marked"), sources: textsOf(".source pre"), repeat: textsOf(".repeat code"),
      corners: [marks[0], marks.at(-1)], titles: textsOf("h2"), elements: textsOf(".finding td") };)",
                         "page.html");
  EXPECT_EQ(page.at("title"), "silpil: 2 tests failed");
  EXPECT_THAT(page.at("opened"), ElementsAre("stray", "corner"));
  EXPECT_THAT(page.at("names"), ElementsAre("stray", "corner", ::testing::_, ::testing::_));
  EXPECT_THAT(page.at("run").dump(), AllOf(HasSubstr("not GPU times"), HasSubstr("races")));
  EXPECT_THAT(page.at("marked").dump(), HasSubstr("if (i <= n)"));
  EXPECT_THAT(page.at("sources").at(1).dump(), AllOf(HasSubstr("? 7 :"), Not(HasSubstr("stray"))));
  EXPECT_THAT(page.at("repeat"), Contains(ran.test("corner").at("repeat")));
  // Cells of 2 x 3 elements.
  EXPECT_EQ(page.at("corners"), Json::parse("[[0, 48, 10], [0, 63, 10]]"));
  EXPECT_THAT(page.at("elements"), Contains("7"));
  EXPECT_THAT(page.at("titles").dump(),
              AllOf(HasSubstr("Got against want, in y"), HasSubstr("Error against allowance"),
                    HasSubstr("Time against size"), HasSubstr("torque[1] over the steps"),
                    HasSubstr("Time of each step")));
}

TEST_F(Page, ShowsTimesBesideTheBaselineAndIsSearched) {
  report(measured_run());
  const Json page = seen(R"(
    await openAll();
    const shown = { text: document.body.innerText, spans: textsOf(".timeline title"),
      baseline: textsOf(".dot.want") };
    const found = ["3F9A1C-257", "last block", "small-launches", "nothing", ""].map(searchFor);
    every("button.skip")[0].click();
    return { ...shown, found, skipped: textsOf(".name") };)");
  EXPECT_THAT(page.at("text").get<std::string>(),
              AllOf(HasSubstr("MAXN, throttled by temperature"), HasSubstr("base.json: 1 of 4"),
                    HasSubstr("16 µs, +25.0%"), HasSubstr("100 GB/s, 10% of a copy"),
                    HasSubstr("Timed by CUPTI"), HasSubstr("1 launch is too small.")));
  EXPECT_THAT(page.at("spans"), ElementsAre("saxpy, 9 µs", "axpy, 5 µs, 1 x 256 threads"));
  EXPECT_THAT(page.at("baseline"), Contains("3f9a1c-7 with n = 7, a = 2.5: 16 µs"));
  EXPECT_EQ(page.at("found"), Json::parse(R"([["scan"], ["scan"], ["saxpy"], [],
                                              ["scan", "broken", "saxpy", "tensor"]])"));
  EXPECT_THAT(page.at("skipped"), ElementsAre("tensor"));
}

TEST_F(Page, FollowsTheSystemsThemeUntilItIsTold) {
  report(example_run());
  const std::string script = R"(
    const isDark = () => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128;
    return [isDark(), (every("#theme")[0].click(), isDark())];)";
  EXPECT_THAT(seen(script), ElementsAre(false, true));
  EXPECT_THAT(seen(script, "stored.html", {"--blink-settings=preferredColorScheme=0"}),
              ElementsAre(true, false));
}

TEST_F(Page, UsersTextStaysText) {
  const std::string text = "</script><!--<img src=x onerror=faults.push(1)>{0}&amp;\"'`";
  report(run_with_text(text + "\x1b"));
  const Json page = seen(R"(
    await openAll();
    return { name: textsOf(".name")[0], images: every("img").length,
      mentions: every("main")[0].textContent.split("<img src=x").length - 1 };)");
  EXPECT_EQ(page.at("name"), text + "\\x1b");
  EXPECT_EQ(page.at("images"), 0);
  EXPECT_GE(page.at("mentions"), 20);
}

TEST_F(Page, IsGreenOnlyForAWholeRunThatPassed) {
  RunResult run = example_run();
  run.tests.resize(1);
  run.complete = false;
  report(run);
  EXPECT_EQ(seen("return document.title;"), "silpil: The run is incomplete");
  report({});
  EXPECT_EQ(seen("return document.title;"), "silpil: No test ran");
}

TEST_F(Page, KeepsWhatMattersOfManyCasesAndTests) {
  RunResult run = measured_run();
  std::vector<CaseResult> cases = run.tests[0].cases.items();
  cases.resize(10'000, CaseResult(cases[0]));
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i].id = "c" + std::to_string(i);
  cases[7777].outputs[0].ratio = 0.9;
  run.tests[0].cases = std::move(cases);
  const TestResult failed = run.tests[1];
  run.tests.resize(3000, failed);
  std::swap(run.tests[0], run.tests.back());
  report(run);
  const Json crowded = seen(R"(return [textsOf("#status")[0], searchFor("saxpy")];)");
  EXPECT_EQ(crowded, Json::parse(R"(["200 of 3,000 tests shown.", ["saxpy"]])"));

  run.tests = {run.tests.back()};
  report(run);
  const Json thinned = seen(R"(
    await openAll();
    return [...textsOf(".cases summary"), ...textsOf(".dot").filter((text) => text.includes("90%"))];)");
  EXPECT_THAT(thinned.dump(), AllOf(HasSubstr("of 10,000 cases"), HasSubstr("c7777 with n = 7")));
}

using StoredReports = Project;

TEST_F(StoredReports, NeverReplaceTheResults) {
  write("r.json", report::to_json(example_run()));
  const auto call = [&](const Words& arguments) {
    return os::run(command("sil", arguments), 1min);
  };
  EXPECT_THAT(call({"report", "r.json", "--html", "./r.json"}).output,
              HasSubstr("is also an input"));
  EXPECT_THAT(call({"report", "r.json", "--trace", "t.json"}).output, HasSubstr("has no timeline"));
  EXPECT_EQ(call({"report", "missing.json"}).status.code, 2);
  EXPECT_EQ(call({"report", "r.json", "--junit", "r.xml", "--markdown", "r.md"}).status.code, 0);
  EXPECT_THAT(os::read_file(path("r.md")), HasSubstr("`scan`"));
  EXPECT_EQ(os::read_file(path("r.json")), report::to_json(example_run()));
}

}  // namespace
}  // namespace sil::testing
