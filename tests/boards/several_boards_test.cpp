#include <fmt/core.h>

#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class SeveralBoards : public Lab {
 protected:
  void add_agent(const std::string& name, const Variables& variables = {}) {
    add_board(name,
              fmt::format("address = '{}'",
                          start_agent({"--listen", "127.0.0.1:0", "--target", "cpu"}, variables)));
  }

  const Words both_ = {"--board", "good", "--board", "bad"};
};

TEST_F(SeveralBoards, AreReportedTogetherAndCompared) {
  add_agent("good");
  add_agent("bad", {{"IS_BAD", "1"}});
  write("k.cpp", "#include <cstdlib>\nvoid f(int n, int* y) { *y = n > 1 && getenv(\"IS_BAD\"); }");
  write("sil.toml", R"([defaults]
source = "k.cpp"
entry = "f"
args = ["int n", "out int y[1]"]
expected = { y = [0] }
[tests]
same = { params = { n = 1 } }
differs = { params = { n = [1, 2] } })");
  Words arguments = both_;
  arguments.insert(arguments.end(), {"--junit", "junit.xml"});
  const Ran ran = run("pil", arguments);
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("good | 2 passed"), HasSubstr("bad  | 1 failed"),
                                HasSubstr("--board bad --filter differs")));
  EXPECT_EQ(ran.results["tests"][3]["board"], "bad");
  EXPECT_THAT(os::read_file(path("junit.xml")), HasSubstr("classname=\"bad: sil.toml\""));

  const os::Finished compared = call("sil", {"compare", "results.json"});
  EXPECT_EQ(compared.status.code, 1);
  EXPECT_THAT(compared.output,
              AllOf(ContainsRegex("! differs +pass +fail \\(mismatch\\)"),
                    ContainsRegex("\n  same +pass +pass"), HasSubstr("1 of 2 tests")));
  ASSERT_EQ(call("sil", {"run", "--target", "cpu", "--json", "a.json"}).status.code, 0);
  ASSERT_EQ(call("pil", {"run", "--board", "good", "--json", "b.json"}).status.code, 0);
  EXPECT_EQ(call("sil", {"compare", "a.json", "b.json"}).status.code, 0);
  EXPECT_EQ(call("sil", {"compare", "a.json", "sil.toml"}).status.code, 2);
}

TEST_F(SeveralBoards, RunAtOnceAndOneThatIsLostStopsNoOther) {
  add_agent("good");
  add_agent("bad");
  write_gated_suite();
  const auto started = start_held(both_);
  EXPECT_TRUE(eventually([&] {
    const std::string all = calls();
    return std::count(all.begin(), all.end(), 'h') == 2;
  }));
  agents_.back().kill();
  std::filesystem::remove(path("gate"));
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 3);
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.results["runs"][0]["complete"], true);
  EXPECT_EQ(ran.results["runs"][1]["complete"], false);
}

}  // namespace
}  // namespace sil::testing
