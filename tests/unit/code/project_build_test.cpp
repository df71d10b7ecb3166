#include <gmock/gmock.h>

#include <random>

#include "common/base/shell_word.h"
#include "host/code/compile_commands.h"
#include "host/code/linking.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::code {
namespace {
using ::testing::ElementsAre;

TEST(CompileCommands, KeepWhatChangesTheMeaningOfCode) {
  const os::TemporaryFolder folder;
  os::write_file(folder.path() / "own headers/a.h", "");
  os::write_file(folder.path() / "toolkit/cuda_runtime.h", "");
  os::write_file(folder.path() / "more.rsp", "-DFROM_FILE @more.rsp");
  os::write_file(folder.path() / "compile_commands.json", R"([{"directory": ".", "file": "a.cu",
    "command": "nvcc -I'own headers' -isystem=toolkit -Imissing -DA=1 -D B -UA -O3 -G -arch=sm_52 -std=gnu++20 --use_fast_math -fmad false -Xcompiler -Wall,-fopenmp -optf more.rsp -UFROM_FILE"},
    {"directory": ".", "file": "b.f90", "command": "gfortran b.f90"}])");
  const auto commands = read_compile_commands(folder.path());
  ASSERT_EQ(commands->size(), 1);
  EXPECT_EQ(commands->at(0).file, folder.path() / "a.cu");
  EXPECT_THAT(commands->at(0).include, ElementsAre(folder.path() / "own headers"));
  EXPECT_THAT(commands->at(0).macros, ElementsAre("B=1"));
  EXPECT_THAT(commands->at(0).flags,
              ElementsAre("-std=c++20", "--use_fast_math", "--fmad=false", "-Xcompiler=-fopenmp"));

  for (const char* text : {"", "{}", "[1]", R"([{"file": "a.cu"}])"}) {
    os::write_file(folder.path() / "compile_commands.json", text);
    EXPECT_THROW(read_compile_commands(folder.path()), suite::Mistake) << text;
  }
}

TEST(CompileCommands, AnyWordsComeBackFromTheirQuotes) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> words(random() % 4);
    std::string command;
    for (std::string& word : words) {
      for (unsigned left = random() % 5; left > 0; --left) word += "a '\"\\$\n"[random() % 7];
      command += shell_word(word) + " ";
    }
    ASSERT_EQ(shell_words(command), words) << command;
    ASSERT_LE(shell_words(command.substr(random() % (command.size() + 1))).size(), command.size());
  }
}

TEST(Linking, NeedsOnlyWhatIsReachedAndNotDefined) {
  LinkNeeds needs;
  needs.add_source(
      R"(struct Plan { Plan(int); ~Plan(); void run() { step(); } void step(); int size; };
    struct Unused { void step(); Unused* gain; };
    extern int gain; extern int other; void helper(int); void helper(int, int); void show();
    void helper(int) {}
    void entry() { Plan(gain).run(); helper(1); }
    void elsewhere() { show(); })",
      "a.cu", false);
  needs.reach("entry");
  EXPECT_THAT(
      needs.missing(),
      ElementsAre(LinkedName{"Plan", "Plan", 1}, LinkedName{"gain"}, LinkedName{"helper", "", 2},
                  LinkedName{"step", "Plan", 0}, LinkedName{"~Plan", "Plan", 0}));
  EXPECT_THAT(
      defined_in("Plan::~Plan() = default; static void own() {} int gain = 2; extern int other;"),
      ElementsAre(LinkedName{"gain"}, LinkedName{"~Plan", "", 0}, LinkedName{"~Plan", "Plan", 0}));
}

}  // namespace
}  // namespace sil::code
