// `sil run --watch`: what a save runs again, and what it survives.
#include <poll.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Watch : public OnEachTarget {
 protected:
  void write_suite(const std::string& more_tests = "") {
    write("k.cu", kScaleKernel);
    write("include/factor.h", "#define FACTOR 2\n");
    write("other.cu", R"(#include "include/factor.h"
__global__ void other(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = FACTOR * x[i];
})");
    write("r.cpp", kScaleReference);
    write("sil.toml", kScaleDefaults + ("[tests]\nfirst = { kernel = 'scale' }\n"
                                        "second = { kernel = 'other', source = 'other.cu' }\n" +
                                        more_tests));
  }

  std::string start() {
    const int out = output_.second.get();
    process_.emplace(
        command("sil", {"run", "--watch", "--target", GetParam(), "--json", "results.json"}),
        std::map<int, int>{{STDOUT_FILENO, out}, {STDERR_FILENO, out}});
    return next_round();
  }

  // What it prints until it waits again.
  std::string next_round() {
    std::string seen;
    pollfd readable{output_.first.get(), POLLIN, 0};
    for (char c = 0; !seen.ends_with("Ctrl-C ends.\n"); seen += c) {
      if (::poll(&readable, 1, 120'000) != 1 || !os::read_exactly(readable.fd, &c, 1))
        throw std::runtime_error("it fell silent after:\n" + seen);
    }
    return seen;
  }

  void edit(const std::string& name, const std::string& before, const std::string& after) {
    write(name, boost::replace_first_copy(os::read_file(path(name)), before, after));
  }

  [[nodiscard]] std::string verdict(const std::string& name) const {
    return read_results(0).verdict(name);
  }

  [[nodiscard]] int agent() const {
    for (const auto& [id, name] : processes()) {
      if (name == "sil-agent") return id;
    }
    throw std::runtime_error("no agent is running");
  }

  os::DescriptorPair output_ = os::make_pipe();
  std::optional<os::Process> process_;
};

TEST_P(Watch, ASaveRunsOnlyWhatItAffectsOnTheSameAgent) {
  write_suite();
  EXPECT_THAT(start(), HasSubstr("2 passed"));
  const int first_agent = agent();

  edit("include/factor.h", "2", "3");
  EXPECT_THAT(next_round(), AllOf(HasSubstr("Running 1 test."), HasSubstr("second"),
                                  Not(HasSubstr("first")), HasSubstr("1 failed, 1 passed")));
  EXPECT_EQ(verdict("first"), "pass");
  EXPECT_EQ(verdict("second"), "fail mismatch");
  EXPECT_EQ(read_results(0).results["complete"], true);

  write("notes.txt", "of no test");
  edit("k.cu", "no such text", "");
  edit("r.cpp", "2 *", "3 *");
  EXPECT_THAT(next_round(), HasSubstr("Running 2 tests."));
  EXPECT_EQ(verdict("first"), "fail mismatch");
  EXPECT_EQ(verdict("second"), "pass");

  EXPECT_EQ(agent(), first_agent);
  ::kill(process_->id(), SIGINT);
  EXPECT_EQ(process_->wait_for(30s).value().code, 130);
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_P(Watch, ItOutlivesMistakesAndItsAgent) {
  write_suite();
  start();
  edit("sil.toml", "block = 64", "block = [");
  EXPECT_THAT(next_round(), HasSubstr("sil.toml:"));
  EXPECT_EQ(read_results(0).results["complete"], false);
  edit("sil.toml", "block = [", "block = 64");
  EXPECT_THAT(next_round(), AllOf(Not(HasSubstr("Running")), HasSubstr("2 passed")));

  edit("other.cu", "factor.h", "missing.h");
  EXPECT_THAT(next_round(), HasSubstr("does not build"));
  ::kill(agent(), SIGKILL);
  write("missing.h", "#define FACTOR 2\n");
  edit("other.cu", "include/", "");
  EXPECT_THAT(next_round(), HasSubstr("2 passed"));

  write("more/new.sil.toml",
        kScaleDefaults + std::string("[tests.third]\nkernel = 'scale'\nsource = '../k.cu'\n"
                                     "reference = '../r.cpp:scale'\n"));
  EXPECT_THAT(next_round(), AllOf(HasSubstr("Running 1 test."), HasSubstr("3 passed")));
}

TEST_P(Watch, ASaveEndsTheRunOfAnOlderText) {
  write_suite();
  start();
  write("hang.cu", R"(#include <cstdio>
void hang(int, const float*, float*) { fclose(fopen(".hanging", "w")); for (volatile bool on = true; on;) {} })");
  edit("sil.toml", "[tests]",
       "[tests]\nstuck = { entry = 'hang', source = 'hang.cu', timeout = '10min' }");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(path(".hanging")); }));
  EXPECT_EQ(read_results(0).results["complete"], false);
  write("hang.cu", "void hang(int, const float*, float*) {}\n");
  next_round();
  EXPECT_EQ(verdict("stuck"), "fail unwritten");
}

TEST_P(Watch, DataAndWhatAScriptImportsCountToo) {
  SIL_NEEDS_NUMPY();
  write("parts/gain.py", "GAIN = 2\n");
  write("ref.py", "from parts.gain import GAIN\ndef scale(n, x):\n    return GAIN * x\n");
  write("data/x.csv", "1\n2\n3\n");
  write_suite(
      "third = { kernel = 'scale', reference = 'ref.py:scale' }\n"
      "fourth = { kernel = 'scale', params = { n = 3 }, inputs = { x = 'data/x.csv' } }\n");
  EXPECT_THAT(start(), HasSubstr("4 passed"));
  edit("parts/gain.py", "2", "5");
  EXPECT_THAT(next_round(), HasSubstr("Running 1 test."));
  EXPECT_EQ(verdict("third"), "fail mismatch");
  edit("data/x.csv", "3", "4");
  EXPECT_THAT(next_round(), AllOf(HasSubstr("Running 1 test."), HasSubstr("fourth")));
}

TEST_P(Watch, WhereNvrtcAndNvccDifferNvccCounts) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has drafts";
  write_suite();
  start();
  edit("include/factor.h", "2", "(1 + 1)");
  EXPECT_THAT(next_round(), AllOf(HasSubstr("NVRTC"), HasSubstr("the same verdicts")));
  write("include/factor.h",
        "#ifdef __CUDACC_RTC__\n#define FACTOR 2\n#else\n#define FACTOR 3\n#endif\n");
  EXPECT_THAT(next_round(), HasSubstr("other verdicts"));
  EXPECT_EQ(verdict("second"), "fail mismatch");
  EXPECT_THAT(read_results(0).test("second")["compiler"].get<std::string>(), HasSubstr("nvcc"));
}

TEST_P(Watch, ASlowBuildDoesNotCostAShortTestItsDraft) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has drafts";
  write_suite();
  write("slow-g++", "#!/bin/sh\nsleep 2\nexec g++ \"$@\"\n");
  prepare_with({"chmod", "+x", "slow-g++"});
  environment_["SIL_CXX"] = path("slow-g++");
  EXPECT_THAT(start(), HasSubstr("2 passed"));
  edit("k.cu", "__global__", "/* saved */ __global__");
  EXPECT_THAT(next_round(), HasSubstr("NVRTC"));
}

TEST_P(Watch, FollowsWhatAReferenceOpensAndNotWhatItWrites) {
  SIL_NEEDS_NUMPY();
  write("model/gain.txt", "2");
  write("r.py",
        "G = int(open('model/gain.txt').read())\n"
        "def scale(n, x):\n    print(n, file=open('calls', 'a'))\n    open('calls').read()\n"
        "    return G * x\n");
  write_suite("script = { kernel = 'scale', reference = 'r.py:scale' }");
  EXPECT_THAT(start(), HasSubstr("3 passed"));
  write("model/gain.txt", "3");
  EXPECT_THAT(next_round(), AllOf(HasSubstr("1 failed"), Not(HasSubstr("first"))));
  EXPECT_EQ(verdict("script"), "fail mismatch");
}

TEST_P(Watch, TestsThatReadAndChangeOneFileComeToRestAndStillFollowIt) {
  SIL_NEEDS_NUMPY();
  write("state", "2\n");
  write("r.py",
        "def scale(n, x):\n    print(n, file=open('state', 'a'))\n"
        "    return int(open('state').readline()) * x\n");
  write_suite(
      "a = { kernel = 'scale', reference = 'r.py:scale' }\n"
      "b = { kernel = 'scale', reference = 'r.py:scale' }");
  EXPECT_THAT(start(), HasSubstr("4 passed"));
  write("state", "3\n");
  EXPECT_THAT(next_round(), HasSubstr("2 failed"));
}

SIL_ON_EACH_TARGET(Watch);

}  // namespace
}  // namespace sil::testing
