#include "host/report/terminal.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <sstream>

#include "tests/unit/report/example_run.h"

namespace sil::report {
namespace {

using namespace std::chrono_literals;
using sil::testing::example_run;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class TerminalTest : public ::testing::Test {
 protected:
  TerminalTest() {
    ::setenv("TERM", "xterm", 1);
    ::unsetenv("NO_COLOR");
  }

  static std::string shown(const RunResult& run, bool is_terminal = false) {
    std::ostringstream out;
    Terminal terminal(out, is_terminal, 100);
    terminal.start(run.target, run.tests.size(), 6);
    for (const TestResult& test : run.tests) {
      terminal.progress(test.name, 1, 2);
      terminal.test_finished(test);
    }
    terminal.finish(run);
    return out.str();
  }
};

TEST_F(TerminalTest, ShowsARun) {
  EXPECT_EQ(shown(example_run()), R"text(Target: NVIDIA H100 (GPU, sm_90, CUDA 13.0)
Running 4 tests.

a/sil.toml
  pass  saxpy          2 cases   410 ms  worst   3% of allowance, resolution 2e-06
  FAIL  scan      1 of 2 cases    1.2 s  worst 75000 x allowance
        mismatch in y: 2 of 514 elements are wrong
          case     3f9a1c-257 with n = 257, a = 2.5
          inputs   x = normal(0, 1)
          at       scan.cu:12
          worst    element     got   want   error   allowance
                   y[256][1]   1.5   2.25    0.75       1e-05
                   y[3][0]     nan   -inf     nan           0
          hint     Check the last block.
          printed  | block 1
                   | block 0
          also     4 cases not run
          repeat   sil run a/sil.toml --filter scan --case 3f9a1c-257

b/sil.toml
  ERROR broken                     0 ms
        build-error: k.cu does not compile
          k.cu:3: expected ';'

  skip  tensor                     0 ms
        unsupported: inline PTX

FAIL  a/sil.toml:9 scan (mismatch)
ERROR b/sil.toml:1 broken (build-error)

1 failed, 1 error, 1 passed, 1 skipped (4 cases, seed 3) in 2.5 s
)text");
}

TEST_F(TerminalTest, NeverLetsTheCpuPassForAGpu) {
  RunResult run = example_run();
  run.target = {.kind = "cpu", .name = "Xeon", .for_lack_of_gpu = true};
  EXPECT_THAT(shown(run), AllOf(StartsWith("Target: Xeon (CPU emulation)"), HasSubstr("has no GPU"),
                                HasSubstr("not GPU times")));
}

TEST_F(TerminalTest, CountsFindingsBeyondThree) {
  RunResult run = example_run();
  run.tests[1].findings.resize(5, {FindingKind::race, "early"});
  run.tests[1].findings[3].message = "late";
  EXPECT_THAT(shown(run), AllOf(HasSubstr("early"), Not(HasSubstr("late")),
                                HasSubstr("2 more findings (race)")));
}

TEST_F(TerminalTest, ShowsEnoughDigitsToTellDoublesApart) {
  RunResult run = example_run();
  run.tests[1].findings[0].elements = {{{0}, 1 + 0x1p-40, 1.0, 1e-15}};
  EXPECT_THAT(shown(run), HasSubstr("1.0000000000009095"));
}

TEST_F(TerminalTest, EscapeSequencesAreShownAsText) {
  const RunResult run = sil::testing::run_with_text("\x1b]0;x\a\r\xC2\x9B\xFF!");
  EXPECT_THAT(shown(run),
              AllOf(HasSubstr(R"(\x1b]0;x\x07\x0d\xc2\x9b\xff!)"), HasSubstr("incomplete")));
  for (const char c : shown(run)) ASSERT_TRUE(c == '\n' || (c >= ' ' && c <= '~'));
  EXPECT_THAT(shown(run, true), Not(HasSubstr("\x1b]")));
}

TEST_F(TerminalTest, HonoursNoColorAndDumbTerminals) {
  EXPECT_THAT(shown(example_run(), true), HasSubstr("\x1b[32mpass"));
  ::setenv("NO_COLOR", "1", 1);
  EXPECT_THAT(shown(example_run(), true), AllOf(HasSubstr("\r\x1b[K"), Not(HasSubstr("\x1b[0m"))));
  ::setenv("TERM", "dumb", 1);
  EXPECT_EQ(shown(example_run(), true), shown(example_run()));
}

TEST_F(TerminalTest, ProgressIsRateLimitedAndFitsTheWidth) {
  ::setenv("NO_COLOR", "1", 1);
  for (const bool is_terminal : {false, true}) {
    std::ostringstream out;
    Terminal::Time now;
    Terminal terminal(out, is_terminal, 40, [&] { return now; });
    for (std::size_t done = 0; done < 2500; ++done, now += 10ms)
      terminal.progress("scan", done, 2500);
    const std::string text = out.str();
    EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), is_terminal ? 0 : 2);
    EXPECT_EQ(std::count(text.begin(), text.end(), '\r'), is_terminal ? 312 : 0);
    if (is_terminal) {
      EXPECT_LT(text.find('\r'), 40);
    }
  }
}

}  // namespace
}  // namespace sil::report
