// Which files a command may replace, and what is left of an earlier report when it goes wrong.
#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const Words kReports = {"--json", "r.json", "--junit",  "r.xml",    "--markdown", "r.md",
                        "--html", "r.html", "--gitlab", "r.gitlab", "--coverage", "r.info"};

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

class Outputs : public Project {
 protected:
  Outputs() {
    write("k.cu", kScaleKernel);
    write("r.cpp", kScaleReference);
    write("sil.toml",
          kScaleDefaults + std::string("[tests]\na.kernel = 'scale'\nb.kernel = 'scale'"));
  }

  [[nodiscard]] os::Finished sil(const Words& arguments) const {
    return os::run(command("sil", arguments), std::chrono::minutes(5));
  }

  [[nodiscard]] os::Finished in_shell(const std::string& script) const {
    os::Command shell = command("sil", {});
    shell.arguments = {"sh", "-c", script, shell.arguments[0]};
    return os::run(shell, std::chrono::minutes(5));
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    return os::read_file(path(name));
  }

  void expect_kept(const std::string& file, const Words& arguments) const {
    const std::string before = text(file);
    const os::Finished refused = sil(arguments);
    EXPECT_EQ(refused.status.code, 2) << file;
    EXPECT_THAT(refused.output, HasSubstr("write the report to another file")) << file;
    EXPECT_EQ(text(file), before) << file;
  }

  void make_green() const {
    const os::Finished green = sil(Words{"run", "--target", "cpu"} + kReports);
    ASSERT_EQ(green.status.code, 0) << green.output;
  }

  void expect_none_green() const {
    EXPECT_EQ(Json::parse(text("r.json"))["complete"], false);
    EXPECT_THAT(text("r.json"), Not(HasSubstr("\"pass\"")));
    EXPECT_THAT(text("r.xml"), HasSubstr("<error"));
    EXPECT_THAT(text("r.md"), HasSubstr("incomplete"));
    EXPECT_THAT(text("r.html"), HasSubstr("Incomplete"));
  }
};

TEST_F(Outputs, NoReportReplacesAFileOfAnotherKind) {
  write("notes.md", "# Mine\n");
  write("package.json", R"({"format": 1, "tests": []})");
  write("empty.h", "");
  fs::create_symlink("k.cu", path("link.json"));
  for (const char* option :
       {"--json", "--junit", "--html", "--markdown", "--gitlab", "--trace", "--coverage"}) {
    for (const char* file :
         {"sil.toml", "k.cu", "notes.md", "package.json", "empty.h", "link.json"})
      expect_kept(file, {"run", option, file});
  }
  for (const char* verb : {"bench", "mutate", "doctor"})
    expect_kept("r.cpp", {verb, "--json", "r.cpp"});
  expect_kept("k.cu", {"run", "--watch", "--junit", "k.cu"});
  EXPECT_EQ(sil({"run", "--json", "new.json", "--junit", "k.cu"}).status.code, 2);
  EXPECT_EQ(sil({"run", "--json", "new.json", "--junit", "./new.json"}).status.code, 2);
  EXPECT_FALSE(fs::exists(path("new.json")));
}

TEST_F(Outputs, EachReportReplacesItsOwnKindOnly) {
  write("r.md", "");
  make_green();
  make_green();
  expect_kept("r.json", {"mutate", "--json", "r.json"});
  expect_kept("r.json", {"run", "--html", "r.json"});
  expect_kept("r.json", {"run", "--baseline", "r.json", "--json", "./r.json"});
  write("other.info", "TN:\nSF:a.c\nFN:1,f\nDA:1,1\nend_of_record\n");
  expect_kept("other.info", {"run", "--coverage", "other.info"});
  write("r.html", "<!DOCTYPE html><title>mine</title>");
  expect_kept("r.html", {"report", "r.json"});
  for (int twice = 0; twice < 2; ++twice)
    EXPECT_EQ(sil({"doctor", "--target", "cpu", "--json", "doctor.json"}).status.code, 0);
  fs::copy(source_root() / "tests/corpus/results_format_1.json", path("old.json"));
  EXPECT_EQ(sil({"run", "--target", "cpu", "--json", "old.json"}).status.code, 0);
}

TEST_F(Outputs, AMergeNeverReplacesAShard) {
  for (const std::string index : {"1", "2"}) {
    ASSERT_EQ(sil({"run", "--target", "cpu", "--shard", index + "/2", "--json", index + ".json"})
                  .status.code,
              0);
  }
  expect_kept("1.json", {"merge", "--json", "1.json", "2.json"});
  const std::string shard = text("1.json");
  EXPECT_EQ(sil({"merge", "-o", "1.json", "2.json", "--hmtl"}).status.code, 2);
  EXPECT_EQ(text("1.json"), shard);
  for (int twice = 0; twice < 2; ++twice)
    EXPECT_EQ(sil({"merge", "1.json", "2.json", "--json", "all.json"}).status.code, 0);
}

TEST_F(Outputs, AMistypedCommandLeavesNoGreenReportAndLosesNoResult) {
  for (const Words& slip :
       {Words{"--strikt"}, {"--seed", "x"}, {"--filter"}, {"--trace", "k.cu"}}) {
    make_green();
    EXPECT_EQ(sil(Words{"run"} + slip + kReports).status.code, 2);
    expect_none_green();
    EXPECT_EQ(text("r.info"), "");
  }
  make_green();
  EXPECT_EQ(sil(Words{"rn"} + kReports).status.code, 2);
  expect_none_green();
  EXPECT_EQ(sil({"run", "--target", "cpu", "--json", "r.json", "--resume"}).status.code, 0);
  EXPECT_EQ(Json::parse(text("r.json"))["tests"][0]["resumed"], true);
  EXPECT_FALSE(fs::exists(path(".sil")));

  const std::string results = text("r.json");
  for (const Words& slip : {Words{"run", "--baselin", "r.json", "--json", "r.json"},
                            {"report", "--json", "r.json"},
                            {"compare", "other.json", "--json", "r.json"}}) {
    EXPECT_EQ(sil(slip).status.code, 2);
    EXPECT_EQ(text("r.json"), results);
  }
}

TEST_F(Outputs, AnOptionThatLacksItsPathIsRefused) {
  for (const Words& slip : {Words{"--json", "--strict"}, {"--junit", ""}, {"--recordings", ""}}) {
    const os::Finished refused = sil(Words{"run", "--target", "cpu"} + slip);
    EXPECT_EQ(refused.status.code, 2);
    EXPECT_THAT(refused.output, HasSubstr("needs a path"));
  }
}

TEST_F(Outputs, OneFailedWriteLeavesNoOtherReportGreen) {
  make_green();
  const os::Finished failed =
      sil({"run", "--target", "cpu", "--json", "k.cu/r.json", "--junit", "r.xml"});
  EXPECT_EQ(failed.status.code, 2);
  EXPECT_THAT(failed.output, HasSubstr("k.cu/r.json"));
  EXPECT_THAT(text("r.xml"), HasSubstr("<error"));
  for (const char* script : {"$0 run --target cpu --json /dev/full", "$0 list --json > /dev/full",
                             "$0 run --target cpu > /dev/full"})
    EXPECT_EQ(in_shell(script).status.code, 2) << script;
}

TEST_F(Outputs, ALinkStaysALinkAndALogKeepsItsLines) {
  make_green();
  fs::create_symlink("r.xml", path("link.xml"));
  EXPECT_EQ(sil({"run", "--filter", "none", "--junit", "link.xml"}).status.code, 2);
  EXPECT_TRUE(fs::is_symlink(path("link.xml")));
  EXPECT_THAT(text("r.xml"), HasSubstr("<error"));

  write("log", "earlier\n");
  EXPECT_EQ(in_shell("$0 run --target cpu --markdown /dev/stdout >> log").status.code, 0);
  EXPECT_THAT(text("log"), AllOf(StartsWith("earlier\n"), HasSubstr("### silpil: 2 passed")));
}

TEST_F(Outputs, GenKeepsTheUsersObjectsAndLibraries) {
  write("twice.m", "function y = twice(x)\ny = x + x;\nend\n");
  write("out/twice.o", "mine");
  write("out/libtwice.a", "mine");
  const Words gen = {"gen",      "twice.m",  "--args", "in float x[n], out float y[n]", "-o", "out",
                     "--static", "--target", "cpu"};
  EXPECT_THAT(sil(gen).output, HasSubstr("libtwice.a is not generated"));
  EXPECT_EQ(text("out/libtwice.a"), "mine");
  fs::remove(path("out/libtwice.a"));
  for (int twice = 0; twice < 2; ++twice) EXPECT_EQ(sil(gen).status.code, 0);
  EXPECT_EQ(text("out/twice.o"), "mine");
}

}  // namespace
}  // namespace sil::testing
