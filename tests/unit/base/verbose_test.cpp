#include "common/base/verbose.h"

#include <gmock/gmock.h>

#include "common/os/process.h"

namespace sil::verbose {
namespace {
using ::testing::ExitedWithCode;

TEST(Verbose, MakesNoTextWhileItIsOff) {
  int made = 0;
  const auto text = [&] { return std::to_string(++made); };
  say(text);
  { const Step step(text); }
  EXPECT_EQ(made, 0);
}

// The log can't be turned off again, so each of these has a process of its own.
[[noreturn]] void log_of(bool (*work)()) {
  turn_on("host");
  std::_Exit(work() ? 0 : 1);
}

TEST(Verbose, ShowsACommandAsAShellTakesItAndThenItsEnd) {
  const auto run = [] {
    const Step step([] { return "a\nstep"; });
    return os::run({{"sh", "-c", "exit 3"}, {{"A", "b c"}}}, std::chrono::minutes(1)).status.code ==
           3;
  };
  EXPECT_EXIT(log_of(run), ExitedWithCode(0),
              "host] process [0-9]+: A='b c' sh -c 'exit 3'\n"
              ".*[(]sh[)] ended with exit code 3 after [0-9.]+ s\n.*host] a step took [0-9.]+ s\n");
}

TEST(Verbose, PassesOnOnlyTheLinesOfAnotherLog) {
  const auto pass = [] {
    return pass_on("[14:02:31.207 agent] process 7: g++", "orin") &&
           !pass_on("[sudo] password for nvidia", "orin");
  };
  EXPECT_EXIT(log_of(pass), ExitedWithCode(0), "^.[0-9:.]+ orin] process 7: g[+][+]\n$");
}

}  // namespace
}  // namespace sil::verbose
