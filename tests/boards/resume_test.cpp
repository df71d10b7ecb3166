#include <csignal>

#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Resume : public Lab {
 protected:
  void SetUp() override {
    set_up_board("tcp", {{"SIL_PARALLEL_RUNS", "1"}});
    write_gated_suite();
  }

  // The first letters of the tests that it runs.
  std::string letters_run(const std::string& program, const Words& arguments, int code = 0) {
    write("calls", "");
    const os::Finished finished = call(program, arguments);
    EXPECT_EQ(finished.status.code, code) << finished.output;
    const std::string all = calls();
    const std::set<char> letters(all.begin(), all.end());
    return {letters.begin(), letters.end()};
  }

  void replace(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = os::read_file(path(file));
    write(file, text.replace(text.find(from), from.size(), to));
  }

  const Words again_ = {"run", "--board", "lab", "--json", "results.json", "--resume"};
};

TEST_F(Resume, NoResultOutlivesAChangeToItsTest) {
  EXPECT_EQ(letters_run("pil", again_), "abh");
  EXPECT_EQ(letters_run("pil", again_), "");
  replace("sil.toml", "[tests]", "# A comment.\n\n[tests]");
  EXPECT_EQ(letters_run("pil", again_), "");
  EXPECT_EQ(read_results(0).test("before")["line"], 10);

  replace("sil.toml", "after = {", "after = { expected = { y = [8] },");
  EXPECT_EQ(letters_run("pil", again_, 1), "a");
  EXPECT_EQ(letters_run("pil", again_, 1), "");
  replace("gated.cpp", "*y = 7", "*y = 8");
  EXPECT_EQ(letters_run("pil", again_, 1), "abh");
}

TEST_F(Resume, ARefusalOrABoardThatIsDownKeepsTheEarlierResults) {
  ASSERT_EQ(pil().code, 0);
  const std::string earlier = os::read_file(path("results.json"));
  EXPECT_THAT(pil({"--resume", "--seed", "5", "--junit", "junit.xml"}).output,
              HasSubstr("--seed 0"));
  EXPECT_THAT(os::read_file(path("junit.xml")), HasSubstr("<error"));
  EXPECT_EQ(letters_run("sil", {"run", "--json", "results.json", "--resume"}, 2), "");
  EXPECT_EQ(os::read_file(path("results.json")), earlier);

  replace("results.json", "CPU emulation", "Orin");
  const Ran other_device = pil({"--resume"});
  EXPECT_EQ(other_device.code, 2);
  EXPECT_THAT(other_device.output, HasSubstr("are from Orin"));
  EXPECT_EQ(other_device.results["tests"].size(), 3);

  agents_.back().kill();
  const Ran down = pil({"--resume"});
  EXPECT_EQ(down.code, 3);
  EXPECT_EQ(down.results["complete"], false);
  EXPECT_EQ(down.results["tests"].size(), 3);
}

TEST_F(Resume, WorksWithoutJsonAndFromANamedFile) {
  write("gate", "");
  os::Process started(command("pil", {"run", "--board", "lab"}), {});
  ASSERT_TRUE(eventually([&] { return calls().ends_with('h'); }));
  ::kill(started.id(), SIGINT);
  EXPECT_EQ(started.wait_for(std::chrono::seconds(30)).value().code, 130);
  fs::remove(path("gate"));
  EXPECT_EQ(letters_run("pil", {"run", "--board", "lab", "--resume"}), "ah");
  EXPECT_FALSE(fs::exists(path(".sil")));

  ASSERT_EQ(pil({"--filter", "held"}).code, 0);
  EXPECT_EQ(letters_run("pil", {"run", "--board", "lab", "--resume", "results.json"}), "ab");
  EXPECT_EQ(letters_run("pil", {"run", "--board", "lab", "--resume", "missing.json"}, 2), "");
}

}  // namespace
}  // namespace sil::testing
