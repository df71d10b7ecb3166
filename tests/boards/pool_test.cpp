#include <fmt/core.h>

#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

// The pool `lab`, of the boards a, b and c, which run one test at a time.
class Pool : public Lab {
 protected:
  Pool() {
    for (const char* name : {"a", "b", "c"}) {
      add_board(name,
                fmt::format("address = '{}'", start_agent({"--listen", "127.0.0.1:0", "--target",
                                                           "cpu", "--parallel-runs", "1"},
                                                          {{"BOARD", name}})));
    }
    add_board("lab", "pool = ['a', 'b', 'c']");
    // It writes its board's name to `holder`, and waits while `gate` names that board.
    write("k.cpp", fmt::format(R"(#include <cstdlib>
#include <fstream>
#include <string>
#include <unistd.h>
void f(int* y) {{
  const std::string board = getenv("BOARD");
  if (HOLDS) std::ofstream("{0}holder") << board;
  while (HOLDS && access(("{0}gate-" + board).c_str(), F_OK) == 0) usleep(10000);
  *y = 7;
}})",
                               path().string()));
    write("r.cpp", "void f(int* y) { *y = WANT; }");
    write_suite("held.defines = { HOLDS = 1, WANT = 7 }");
  }

  void write_suite(const std::string& held) const {
    std::string suite =
        "[defaults]\nsource = 'k.cpp'\nentry = 'f'\nreference = 'r.cpp:f'\ntimeout = '300s'\n"
        "args = ['out int y[1]']\n[tests]\n" +
        held;
    for (int i = 0; i < 5; ++i)
      suite += fmt::format("\nt{}.defines = {{ HOLDS = 0, WANT = 7 }}", i);
    write("sil.toml", suite);
    for (const std::string name : {"a", "b", "c"}) write("gate-" + name, "");
  }

  // Waits until a board runs the held test, and returns its name.
  [[nodiscard]] std::string holder() const {
    EXPECT_TRUE(eventually(
        [&] { return fs::exists(path("holder")) && fs::file_size(path("holder")) > 0; }));
    const std::string name = os::read_file(path("holder"));
    fs::remove(path("holder"));
    return name;
  }

  void kill(const std::string& name) { std::next(agents_.begin(), name.at(0) - 'a')->kill(); }

  void open_gates() const {
    for (const std::string name : {"a", "b", "c"}) fs::remove(path("gate-" + name));
  }
};

TEST_F(Pool, ALostBoardsTestGoesToAnotherAndTheReportsSaySo) {
  const auto started =
      start_pil({"--junit", "junit.xml", "--markdown", "summary.md", "--html", "page.html"});
  const std::string lost = holder();
  // The others do the rest meanwhile.
  EXPECT_TRUE(eventually([&] { return read_results(0).results["tests"].size() == 5; }));
  kill(lost);
  const std::string second = holder();
  open_gates();
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.results["tests"].size(), 6);
  EXPECT_EQ(ran.test("held")["ran_on"], second);
  EXPECT_NE(ran.test("t0")["ran_on"], lost);
  for (const char* file : {"results.log", "results.json", "junit.xml", "summary.md", "page.html"}) {
    EXPECT_THAT(
        os::read_file(path(file)),
        AllOf(HasSubstr("The run went on without " + lost),
              HasSubstr(fmt::format("It ran again on {}, since {} was lost", second, lost))))
        << file;
  }
}

TEST_F(Pool, ATestThatHasFailedIsNotTriedAgain) {
  write_suite("held.defines = { HOLDS = [0, 1], WANT = 8 }");
  const auto started = start_pil();
  const std::string lost = holder();
  kill(lost);
  open_gates();
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 1) << ran.output;
  EXPECT_EQ(ran.verdict("held"), "fail mismatch");
  EXPECT_THAT(ran.output, AllOf(HasSubstr("--board " + lost + " --filter held"),
                                HasSubstr("so it was not run again")));
}

TEST_F(Pool, ATestThatLosesTwoBoardsIsKeptFromTheThird) {
  const auto started = start_pil();
  kill(holder());
  kill(holder());
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 3) << ran.output;
  EXPECT_EQ(ran.verdict("held"), "error target-lost");
  EXPECT_EQ(ran.results["tests"].size(), 6);
  EXPECT_THAT(ran.output, HasSubstr("were both lost while they ran held"));
}

TEST_F(Pool, GoesOnWithoutAnUnreachableBoardButNotWithoutAll) {
  open_gates();
  kill("a");
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("went on without a"));
  kill("b");
  kill("c");
  const Ran none = pil();
  EXPECT_EQ(none.code, 3);
  EXPECT_THAT(none.output, AllOf(HasSubstr("the board a"), HasSubstr("the board c")));
}

TEST_F(Pool, RefusesUnlikeBoards) {
  add_board(
      "orin",
      fmt::format("address = '{}'",
                  start_agent({"--listen", "127.0.0.1:0", "--target", "gpu"},
                              {{"LD_LIBRARY_PATH", installation() / "test-bin/fake-driver"}})));
  ASSERT_EQ(call("pil", {"board", "add", "mixed", "--pool", "a,orin"}).status.code, 0);
  EXPECT_THAT(call("pil", {"board", "list"}).output, HasSubstr("pool of a, orin"));
  const Ran ran = run("pil", {"--board", "mixed"});
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.output,
              AllOf(HasSubstr("only like devices"), HasSubstr("orin has Orin (sm_87)")));
  EXPECT_THAT(call("pil", {"board", "add", "deep", "--pool", "lab"}).output,
              HasSubstr("is a pool too"));
}

}  // namespace
}  // namespace sil::testing
