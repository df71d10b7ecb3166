// Whole suites with known verdicts. Each line of an expected.tsv is a test, its verdict, the
// kinds of finding of which it must have one, and `any` or the one target on which that holds.
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "common/os/cuda_programs.h"
#include "common/os/system.h"
#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
namespace fs = std::filesystem;

bool needs_octave(const fs::path& family) {
  return std::ranges::any_of(os::entries_of(family),
                             [](const fs::path& file) { return file.extension() == ".m"; });
}

class Corpus : public OnEachTarget {
 protected:
  void expect_known_verdicts(const std::string& folder, const std::string& checks = "on") const {
    std::size_t checked = 0;
    for (const auto& family : fs::directory_iterator(source_root() / "tests/corpus" / folder)) {
      if (needs_octave(family.path()) && !os::find_program("octave-cli")) continue;
      const Ran ran = sil({family.path().string(), "--checks", checks});
      std::istringstream lines(os::read_file(family.path() / "expected.tsv"));
      for (std::string line; std::getline(lines, line); ++checked) {
        Words fields;
        boost::split(fields, line, boost::is_any_of("\t"));
        if (fields.at(3) != "any" && fields[3] != GetParam()) continue;
        if (checks == "off" && fields[1] != "pass") continue;
        Words got;
        const std::string verdict = ran.verdict(fields.at(0));
        boost::split(got, verdict, boost::is_any_of(" "));
        Words verdicts;
        boost::split(verdicts, fields.at(1), boost::is_any_of("|"));
        EXPECT_THAT(got[0], ::testing::AnyOfArray(verdicts)) << line << "\n" << ran.output;
        if (fields[1] == "pass") continue;
        Words kinds;
        boost::split(kinds, fields.at(2), boost::is_any_of(","));
        EXPECT_THAT(got, ::testing::Contains(::testing::AnyOfArray(kinds))) << line;
      }
    }
    EXPECT_GT(checked, 0);
  }
};

TEST_P(Corpus, Numerical) { expect_known_verdicts("numerical"); }

TEST_P(Corpus, Structural) { expect_known_verdicts("structural"); }

TEST_P(Corpus, Detectors) { expect_known_verdicts("detectors"); }

// Code where it lies: in headers, beside a main(), and among what it never reaches.
TEST_P(Corpus, Projects) { expect_known_verdicts("projects"); }

// Races that seldom show by themselves, and correct kernels that staggering must not upset.
TEST_P(Corpus, Staggering) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU target has detectors instead";
  expect_known_verdicts("staggering");
}

// Suites that the CPU target can run only as PTX.
TEST_P(Corpus, ModernCode) {
  if (!os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs nvcc";
  environment_["SIL_CPU_FRONT_END"] = "";
  expect_known_verdicts("modern");
}

// Their verdicts depend on what nvcc makes of them.
TEST_P(Corpus, AsPtx) {
  if (!os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs nvcc";
  environment_["SIL_CPU_FRONT_END"] = "ptx";
  expect_known_verdicts("as_ptx");
}

TEST_P(Corpus, PlainCodeAsPtx) {
  if (on_gpu() || !os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs the CPU, and nvcc";
  environment_["SIL_CPU_FRONT_END"] = "";
  for (const char* folder : {"detectors", "structural", "numerical", "projects"})
    expect_known_verdicts(folder);
}

TEST_P(Corpus, VerdictsAsPtx) {
  if (on_gpu() || !os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs the CPU, and nvcc";
  SIL_NEEDS_NUMPY();
  SIL_NEEDS_OCTAVE();
  environment_["SIL_CPU_FRONT_END"] = "";
  expect_known_verdicts("verdicts");
}

// Their threads wait at barriers, in warp functions and on flags, from every place in a block.
TEST_P(Corpus, CorrectKernelsPassWithTheChecksOff) {
  expect_known_verdicts("detectors", "off");
  expect_known_verdicts("structural", "off");
}

TEST_P(Corpus, Jobs) {
  SIL_NEEDS_NUMPY();
  expect_known_verdicts("jobs");
}

TEST_P(Corpus, Matlab) {
  SIL_NEEDS_OCTAVE();
  expect_known_verdicts("matlab");
}

// Suites that name neither the inputs that expose the fault nor a tolerance.
TEST_P(Corpus, Verdicts) {
  SIL_NEEDS_NUMPY();
  SIL_NEEDS_OCTAVE();
  expect_known_verdicts("verdicts");
}

TEST_P(Corpus, Misreadings) {
  SIL_NEEDS_NUMPY();
  SIL_NEEDS_OCTAVE();
  expect_known_verdicts("misreadings");
}

TEST_P(Corpus, TheGeneratedExamplesAgreeWithOctave) {
  SIL_NEEDS_OCTAVE();
  const Ran ran = sil({(source_root() / "kernels/matlab_with_octave.toml").string()});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.results["tests"].size(), 3);
}

TEST_P(Corpus, AStoredRecordingStillOpens) {
  const fs::path folder = source_root() / "tests/corpus/recorded_format_1";
  environment_["SIL_PYTHON"] = "/no/python";
  const Ran ran = sil({folder.string(), "--recordings", (folder / "recordings").string()});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.test("running_sum")["cases"].size(), 2);
}

TEST_P(Corpus, TheExamplesPass) {
  SIL_NEEDS_NUMPY();
  environment_["SIL_CPU_FRONT_END"] = "";
  const bool has_nvcc = os::find_in_path_or_toolkit("nvcc").has_value();
  const Ran ran = sil({(source_root() / "kernels").string(),
                       (source_root() / "docs/examples/numpy_reference").string()});
  for (const Json& test : ran.results["tests"]) {
    const bool needs_gpu = test["suite"].get<std::string>().find(
                               has_nvcc ? "kernels/cudnn" : "kernels/cu") != std::string::npos;
    EXPECT_EQ(test["verdict"], needs_gpu && !on_gpu() ? "skip" : "pass") << test["name"];
  }
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.results["target"]["kind"], GetParam());
  EXPECT_GE(ran.results["tests"].size(), 8);
}

SIL_ON_EACH_TARGET(Corpus);

}  // namespace
}  // namespace sil::testing
