// What a suite with a .m source reports, and hand-written code that such a source calls.
#include "tests/project/project.h"

namespace sil::testing {
namespace {
using ::testing::HasSubstr;

class GeneratedInSuites : public OnEachTarget {
 protected:
  // A test of NAME.m, whose function has `body` from line 2 on.
  void add(const std::string& name, const std::string& body, const std::string& keys = "") {
    write(name + ".m", "function y = " + name + "(x)\n" + body + "\nend\n");
    suite_ += "[tests." + name + "]\nentry = '" + name + "'\n" + keys + "\n";
    if (keys.find("source") == std::string::npos) suite_ += "source = '" + name + ".m'\n";
    write("sil.toml", suite_);
  }

  std::string suite_ = R"([defaults]
args = ["in float x[4]", "out float y[4]"]
inputs = { x = [1, -2, 3, 4] }
expected = { y = [2, -4, 6, 8] }
)";
};
SIL_ON_EACH_TARGET(GeneratedInSuites);

TEST_P(GeneratedInSuites, ErrorsPointAtTheirLines) {
  add("gathers", "y = x;\ny = y(x + 1);");
  add("reads", "y = x;\nfor i = 1:4\n  y(i) = x(i + x(1));\nend");
  add("root", "y = sqrt(x);\nwhile ~(y(2) < 9), y(2) = y(2) / 2; end");
  add("grows", "y = x;\ny(x(4) + 1) = 0;");
  add("sizes", "y = x + ones(x(3), 1);");
  add("unset", "if x(1) > 1, t = x; end\ny = t;");
  add("shorter", "y = x(2:end);");
  add("refused", "y = x;\ny = sort(y);");
  add("wrong", "y = 3 * x;");
  add("right", "y = twice(x);", "memory = 'device'");
  write("twice.m", "function y = twice(x)\ny = 2 * x;\n");
  const Ran ran = sil();
  for (const auto& [name, line, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {"gathers", 3, "an index of y is out of range"},
           {"reads", 4, "an index of x is out of range"},
           {"root", 2, "sqrt of a negative number"},
           {"grows", 3, "an array can't grow"},
           {"sizes", 2, "sizes don't agree"},
           {"unset", 3, "t is used, but has not been assigned"}}) {
    EXPECT_EQ(ran.verdict(name), "fail crash") << ran.output;
    const Json finding = ran.finding(name, "crash");
    EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr(cause));
    EXPECT_THAT(finding.dump(),
                HasSubstr(R"({"file":")" + name + R"(.m","line":)" + std::to_string(line) + "}"));
  }
  EXPECT_THAT(ran.message("shorter", "mismatch"), HasSubstr("y came back as [3]"));
  EXPECT_EQ(ran.verdict("refused"), "error build-error");
  EXPECT_THAT(ran.message("refused", "build-error"),
              HasSubstr("refused.m:3: not in the MATLAB subset: `sort`"));
  EXPECT_EQ(ran.verdict("wrong"), "fail mismatch");
  EXPECT_EQ(ran.verdict("right"), "pass");

  write("twice.m", "function y = twice(x)\ny = 4 * x;\n");
  EXPECT_EQ(sil({"--filter", "right"}).verdict("right"), "fail mismatch");
}

TEST_P(GeneratedInSuites, HandWrittenCodeIsCalled) {
  write("own.cu", R"(__global__ void doubling(const float* x, float* y, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = 2 * x[threadIdx.x];
}
void launch(const float* x, float* y, int n) { doubling<<<1, 32>>>(x, y, n); }
int on_host(float* y, int n) { for (int i = 0; i < n; ++i) y[i] *= 4; return 2; }
__device__ float parts(float x, float* half) { *half = x / 2; return x; }
)");
  const auto with_own = [&](const std::string& name, const std::string& body) {
    add(name, body, "source = ['" + name + ".m', 'own.cu']");
  };
  with_own("kernel",
           "y = coder.nullcopy(x);\ncoder.ceval('launch', coder.rref(x, 'gpu'), coder.wref(y, "
           "'gpu'), int32(4));");
  with_own("pinned",
           "y = x;\ncoder.ceval('launch', coder.rref(x), coder.wref(y), int32(numel(x)));");
  with_own("host",
           "y = x; k = int32(0);\nk = coder.ceval('on_host', coder.ref(y(1)), int32(4));\ny = y / "
           "single(k) + 0 * x;");
  with_own("device", R"(y = x;
for i = 1:4
  h = single(0); r = single(0);
  r = coder.ceval('-gpudevicefcn', 'parts', x(i), coder.wref(h));
  y(i) = r + 2 * h;
end)");
  with_own("overruns",
           "y = x;\ncoder.ceval('launch', coder.rref(x, 'gpu'), coder.wref(y, 'gpu'), int32(5));");
  with_own("missing", "y = x;\ncoder.ceval('absent', coder.wref(y));");
  const Ran ran = sil();
  for (const char* name : {"kernel", "pinned", "host", "device"})
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  EXPECT_THAT(ran.verdict("overruns"), HasSubstr("out-of-bounds"));
  EXPECT_THAT(ran.message("missing", "build-error"), ::testing::ContainsRegex("missing.m.3"));
}

TEST_P(GeneratedInSuites, StateIsCarriedFromStepToStep) {
  write("track.m",
        "function [level, y] = track(x, level, cfg)\nlevel = level + cfg.gains(2) * x;\ny = "
        "level(end:-1:1);\n");
  write("sil.toml", R"([types]
Settings = ["double gains[2]"]
[tests.track]
source = "track.m"
entry = "track"
args = ["in double x[2]", "inout double level[2]", "Settings cfg", "out double y[2]"]
params = { cfg = { gains = [9, 0.5] } }
steps = 2
memory = "device"
inputs = { x = [[2, 4], [6, 8]], level = [10, 20] }
expected = { level = [[11, 22], [14, 26]], y = [[22, 11], [26, 14]] }
)");
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(GeneratedInSuites, TheTimelineNamesLines) {
  if (!on_gpu()) GTEST_SKIP() << "needs a GPU";
  add("traced", "t = sum(x);\ny = 12 * x / t;");
  const Ran ran = sil({"--trace", "trace.json"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(os::read_file(path("trace.json")), HasSubstr("traced_line3"));
}

TEST_P(GeneratedInSuites, CoverageIsOfHandWrittenCodeAloneAndSaysSo) {
  if (on_gpu()) GTEST_SKIP() << "coverage needs the CPU target";
  write("own.cu",
        "__device__ float twice(float x) {\n  if (x > 9)\n    return 0;\n  return 2 * x;\n}\n");
  add("covered",
      "y = x;\nfor i = 1:4\n  r = single(0);\n  r = coder.ceval('-gpudevicefcn', 'twice', x(i));\n"
      "  y(i) = r;\nend",
      "source = ['covered.m', 'own.cu']");
  const Ran ran = sil({"--coverage", "lcov.info"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("code generated from MATLAB is left out"));
  const std::string counts = os::read_file(path("lcov.info"));
  for (const char* line : {"own.cu\n", "DA:3,0\n", "DA:4,4\n"})
    EXPECT_THAT(counts, HasSubstr(line));
  EXPECT_EQ(counts.find("SF:"), counts.rfind("SF:")) << counts;
}

using GeneratedSuiteMistakes = Project;

TEST_F(GeneratedSuiteMistakes, AreNamed) {
  write("f.m", "function y = f(x)\ny = x;\n");
  for (const auto& [keys, cause] : std::map<std::string, std::string>{
           {"kernel = 'f'\nargs = ['out float y[1]']", "needs an \"entry\""},
           {"entry = 'f'\nargs = ['out float y[1]']\nlayout = 'row-major'", "always column-major"},
           {"entry = 'f'\nargs = ['in half x[1]', 'out float y[1]']",
            "can't have \"in half x[1]\""},
           {"entry = 'f'\nargs = ['in float x[1]']\nreturns = 'float y'", "can't have \"float y\""},
           {"entry = 'g'\nargs = ['in float x[1]', 'out float y[1]']",
            "first function is f, not g"}}) {
    write("sil.toml",
          "[tests.f]\nsource = 'f.m'\ninputs = { x = [1] }\nexpected = { y = [1] }\n" + keys);
    const Ran ran = run("sil", {"--target", "cpu"});
    EXPECT_EQ(ran.code, 2);
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace sil::testing
