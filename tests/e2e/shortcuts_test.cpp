// What makes a run fast must not change its verdict: queued runs, and outputs that are not fetched
// twice. And what `--checks off` keeps.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class Shortcuts : public OnEachTarget {
 protected:
  // Each pair is a kernel's name, and what its threads do after the right thing.
  void write_kernels(const std::map<std::string, std::string>& kernels, const std::string& keys) {
    std::string source = kScaleKernel;
    std::string suite = kScaleDefaults + std::string("[tests]\n");
    for (const auto& [name, extra] : kernels) {
      source.append("__global__ void ")
          .append(name)
          .append("(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = 2 * x[i]; ");
      source.append(extra).append(" }\n");
      suite.append(name)
          .append(" = { kernel = '")
          .append(name)
          .append("', ")
          .append(keys)
          .append(" }\n");
    }
    write("k.cu", source);
    write("r.cpp", kScaleReference);
    write("sil.toml", suite);
  }

  static std::string sizes_up_to(int last) {
    std::string list = "1";
    for (int n = 2; n <= last; ++n) list += ", " + std::to_string(n);
    return "params = { n = [" + list + "] }";
  }
};

TEST_P(Shortcuts, AFaultAmongManySmallCasesIsPutDownToItsOwn) {
  write_kernels({{"right", ""},
                 {"wrong", "if (n == 150 && i == 9) y[i] += 1;"},
                 {"overruns", "if (n == 150 && i == 0) y[n + 1] = 0;"},
                 {"overreads", "if (n == 150 && i == 0) y[0] += x[n] == 7.5F;"},
                 {"scribbles", "if (n == 150 && i == 77) const_cast<float*>(x)[i] += 1;"},
                 {"traps", "if (n == 150) __trap();"},
                 {"hangs", "while (n == 150 && *(const volatile float*)x != 99) {}"}},
                sizes_up_to(200) + ", timeout = '1s'");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  for (const auto& [name, kind] :
       std::map<std::string, std::string>{{"wrong", "mismatch"},
                                          {"overruns", "out-of-bounds"},
                                          {"overreads", "out-of-bounds"},
                                          {"scribbles", "input-modified"},
                                          {"traps", "cuda-error"},
                                          {"hangs", "timeout"}}) {
    EXPECT_EQ(ran.verdict(name), "fail " + kind) << ran.output;
    const Json cases = ran.test(name)["cases"];
    ASSERT_GE(cases.size(), 150) << name;
    for (const Json& each : cases) {
      const bool is_faulty = each["params"]["n"] == 150;
      EXPECT_EQ(each["verdict"], is_faulty ? "fail" : "pass") << name << each;
      EXPECT_TRUE(is_faulty || each["target_seconds"] > 0) << name << each;
    }
  }
  EXPECT_THAT(ran.message("overruns", "out-of-bounds"), StartsWith("wrote y[151]"));
  EXPECT_THAT(ran.message("scribbles", "input-modified"), StartsWith("changed x[77]"));
}

TEST_P(Shortcuts, ALargeOutputIsJudgedInEveryRunThatChangesIt) {
  write_kernels({{"right", ""}}, "params = { n = 3000001 }");
  write("k.cu", os::read_file(path("k.cu")) + R"(
__global__ void skips(int n, const float* x, float* y) { INDEX; if (i < n - 1) y[i] = 2 * x[i]; }
// A NaN is dropped, so the first run is right.
__global__ void follows(int n, const float* x, float* y) {
  INDEX;
  if (i < n) y[i] = i == n - 2 ? fmaxf(y[i], 2 * x[i]) : 2 * x[i];
})");
  write("sil.toml", os::read_file(path("sil.toml")) +
                        "skips = { kernel = 'skips', params = { n = 3000001 } }\n"
                        "follows = { kernel = 'follows', params = { n = 3000001 } }\n");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_THAT(ran.message("skips", "unwritten"), HasSubstr("y[3000000]"));
  EXPECT_THAT(ran.verdict("follows"), StartsWith("fail")) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("y[2999999]"));
}

TEST_P(Shortcuts, WithTheChecksOffOutputsAreStillCompared) {
  write_kernels({{"right", ""},
                 {"wrong", "if (i == 0) y[i] += 1;"},
                 {"overreads", "if (i == 0) y[0] += x[n] == 7.5F;"}},
                "params = { n = 100 }");
  const Ran ran = sil({"--checks", "off"});
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("wrong"), "fail mismatch");
  EXPECT_EQ(ran.verdict("overreads"), "pass");
  EXPECT_THAT(ran.results["target"]["checks"], IsEmpty());
  EXPECT_THAT(ran.output, HasSubstr("The checks are off"));
  EXPECT_THAT(ran.test("wrong")["repeat"].get<std::string>(), HasSubstr("--checks off"));

  std::filesystem::rename(path("results.json"), path("unchecked.json"));
  EXPECT_EQ(sil({"--resume", "unchecked.json"}).verdict("overreads"), "fail out-of-bounds");
}

SIL_ON_EACH_TARGET(Shortcuts);

}  // namespace
}  // namespace sil::testing
