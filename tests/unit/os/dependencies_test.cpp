// What programs are seen to open, and when the record of that stops being current.
#include <gmock/gmock.h>

#include <random>

#include "common/os/files.h"
#include "common/os/make_rule.h"
#include "common/os/memo.h"
#include "common/os/name_tables.h"
#include "common/os/observation.h"
#include "common/os/process.h"

namespace sil::os {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Observed : public ::testing::Test {
 protected:
  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }

  void run_shell(const std::string& script) {
    const Finished finished =
        run({{"sh", "-c", script}, log_.environment(), folder_.path()}, std::chrono::minutes(1));
    ASSERT_TRUE(finished.status.succeeded()) << finished.output;
  }

  Dependencies record() {
    observation_.add(log_.take());
    Dependencies here;
    for (const auto& [path, state] : observation_.users().states()) {
      if (is_within(path, folder_.path())) here.add(path, state);
    }
    return here;
  }

  TemporaryFolder folder_;
  FileLog log_;
  Observation observation_{{folder_.path()}, Observation::Programs::compiled};
};

TEST_F(Observed, AChildsFilesCountByTheirContents) {
  write_file(at("a"), "1");
  write_file(at("unused"), "1");
  run_shell("cat ./a");
  const Dependencies used = record();
  EXPECT_THAT(used.files(), ElementsAre(at("a")));
  write_file(at("a"), "1");
  write_file(at("unused"), "2");
  EXPECT_TRUE(used.is_current());
  write_file(at("a"), "2");
  EXPECT_FALSE(used.is_current());
}

TEST_F(Observed, AFileThatWasLookedForCountsOnceItAppears) {
  run_shell("cat deep/down/a || true");
  const Dependencies used = record();
  EXPECT_TRUE(used.is_current());
  write_file(at("deep/down/a"), "");
  EXPECT_FALSE(used.is_current());
}

TEST_F(Observed, ALinkThatLeadsElsewhereIsAChange) {
  write_file(at("old/inner/unused"), "");
  write_file(at("new/inner/unused"), "");
  write_file(at("old/a"), "1");
  write_file(at("new/a"), "2");
  fs::create_symlink("old/inner", at("link"));
  run_shell("cat link/../a");
  const Dependencies used = record();
  EXPECT_TRUE(used.is_current());
  fs::remove(at("link"));
  fs::create_symlink("new/inner", at("link"));
  EXPECT_FALSE(used.is_current());
}

TEST_F(Observed, AFileEditedAfterItWasOpenedIsNeverCurrent) {
  write_file(at("a"), "1");
  run_shell("cat a");
  write_file(at("a"), "2");
  EXPECT_FALSE(record().is_current());
}

TEST_F(Observed, WhatItWroteItselfDoesNotCount) {
  run_shell("echo 1 > own; cat own; echo 2 >> own; echo 3 > gone; cat gone; rm gone");
  EXPECT_THAT(record().files(), ElementsAre());
}

TEST_F(Observed, AFileThatItReadAndAlsoWroteCountsAsItLeftIt) {
  for (const char* script : {"cat a; echo 2 >> a", "echo 2 >> a; cat a", "cat a; echo 3 > a",
                             "cat a; : >> a", "cat a > b; echo 4 >> b; mv b a"}) {
    observation_.start_again();
    write_file(at("a"), "1");
    run_shell(script);
    const Dependencies used = record();
    EXPECT_TRUE(used.is_current()) << script;
    write_file(at("a"), "5");
    EXPECT_FALSE(used.is_current()) << script;
    EXPECT_FALSE(record().is_current()) << script;
  }
}

TEST_F(Observed, ALogThatItOnlyAppendsToDoesNotCount) {
  write_file(at("log"), "1");
  run_shell("test -e log; echo 2 >> log");
  const Dependencies used = record();
  write_file(at("log"), "3");
  EXPECT_TRUE(used.is_current());
}

TEST_F(Observed, AFileThatWasOnlyAskedAboutCountsByItsPresenceSizeAndTime) {
  const std::function<void()> changes[] = {
      [&] { fs::remove(at("flag")); }, [&] { fs::remove(at("folder")); },
      [&] { write_file(at("flag"), "12"); },
      [&] {
        fs::last_write_time(at("flag"), fs::file_time_type::clock::now() + std::chrono::hours(1));
      }};
  for (const auto& change : changes) {
    observation_.start_again();
    write_file(at("flag"), "1");
    fs::create_directory(at("folder"));
    run_shell("test -e flag && test -d folder");
    const Dependencies used = record();
    EXPECT_TRUE(used.is_current());
    change();
    EXPECT_FALSE(used.is_current());
  }
}

TEST_F(Observed, FilesAndFoldersThatCompeteToBeTheNewestCountByTheirTimes) {
  for (const char* changed : {"cal/a", "cal/b", "runs/1"}) {
    observation_.start_again();
    for (const char* name : {"cal/a", "cal/b", "runs/1/g", "runs/2/g"}) write_file(at(name), "1");
    run_shell("test cal/a -nt cal/b; test runs/1 -nt runs/2; cat cal/a runs/2/g");
    const Dependencies used = record();
    EXPECT_TRUE(used.is_current());
    fs::last_write_time(at(changed), fs::file_time_type::clock::now() - std::chrono::hours(1));
    EXPECT_FALSE(used.is_current()) << changed;
  }
}

TEST_F(Observed, AListedFolderOfDataCountsByAllItsNames) {
  write_file(at("data/a.bin"), "1");
  run_shell("cat data/*");
  const Dependencies used = record();
  write_file(at("data/.hidden"), "");
  EXPECT_TRUE(used.is_current());
  write_file(at("data/more/b.txt"), "2");
  EXPECT_FALSE(used.is_current());
}

TEST_F(Observed, InstalledFilesAreToldByTheirPrefixUnlessTheUserWorksThere) {
  write_file(at("env/conda-meta/history"), "");
  InstalledFiles installed({folder_.path()});
  for (const fs::path& path : {at("env/lib/libm.so"), at(".venv/lib/site-packages/x.py"),
                               fs::path("/usr/lib/gcc/../../include/stdio.h")})
    EXPECT_TRUE(installed.has(path)) << path;
  for (const fs::path& path : {at("lib/gain.m"), at("include/a.h"), at(".deps/a.h"),
                               at("env/work/a.h"), fs::path("/usr/src/app/a.h")})
    EXPECT_FALSE(installed.has(path)) << path;
  EXPECT_FALSE(InstalledFiles({at("env/share/demo")}).has(at("env/share/demo/a.h")));
}

TEST_F(Observed, AMemoForgetsWhatIsOutdatedOrDamaged) {
  write_file(at("a"), "1");
  Memo::Entry entry{std::string("with\0a NUL", 10)};
  entry.dependencies.add_contents(at("a"));
  entry.dependencies.add_absent(at("b"));
  const Memo memo(at("memo"));
  memo.keep("key", entry);
  EXPECT_EQ(memo.find("key")->result, entry.result);
  EXPECT_EQ(memo.find("key")->dependencies, entry.dependencies);

  const std::string whole = read_file(at("memo/key"));
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string damaged = whole;
    damaged[i] ^= 1;
    for (const std::string& bytes : {damaged, whole.substr(0, i)}) {
      write_file(at("memo/key"), bytes);
      ASSERT_FALSE(memo.find("key")) << i;
    }
  }
  memo.keep("key", entry);
  write_file(at("b"), "");
  EXPECT_FALSE(memo.find("key"));
}

TEST_F(Observed, NameTablesHaveSymbolsAndNoStrings) {
  write_file(at("a.c"), "const char* a_symbol(void) { return \"a_string\"; }");
  run_shell("g++ -x c -fPIC -c a.c && ar rc a.a a.o && g++ -shared a.o -o a.so");
  std::mt19937 random(6);
  for (const char* name : {"a.a", "a.so"}) {
    const std::string bytes = read_file(at(name));
    EXPECT_THAT(name_tables_of(bytes), HasSubstr("a_symbol"));
    EXPECT_THAT(name_tables_of(bytes), Not(HasSubstr("a_string")));
    for (int round = 0; round < 2000; ++round) {
      std::string damaged =
          bytes.substr(0, bytes.size() - random() % 2 * (random() % bytes.size()));
      damaged[random() % std::min<std::size_t>(damaged.size(), 400)] = static_cast<char>(random());
      ASSERT_LE(name_tables_of(damaged).size(), 2 * damaged.size());
    }
  }
}

TEST(MakeRule, ReadsRulesAsCompilersWriteThem) {
  EXPECT_THAT(prerequisites_of("a.o: /x/a\\ b.c \\\n /y/$$h\\#.h\nb.o : c.h\n"),
              ElementsAre("/x/a b.c", "/y/$h#.h", "c.h"));
}

TEST(MakeRule, AnyEscapedNameComesBack) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string name = "/";
    std::string escaped = "/";
    for (unsigned i = random() % 12; i > 0; --i) {
      name += "ab $#./"[random() % 7];
      if (name.back() == ' ' || name.back() == '#') escaped += '\\';
      if (name.back() == '$') escaped += '$';
      escaped += name.back();
    }
    ASSERT_THAT(prerequisites_of("out: " + escaped + " \\\n last\n"), ElementsAre(name, "last"));
  }
}

}  // namespace
}  // namespace sil::os
