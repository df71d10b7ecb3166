// References and allowances. The code under test is plain C++ here, since the target plays no part.
#include <fmt/core.h>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Judging : public Project {
 protected:
  // `code` serves as source and as reference. MAP(name, expression) defines y[i] from x[i].
  Ran judge(const std::string& code, const std::string& tests) {
    write("f.cpp", R"(#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#define MAP(name, value) void name(int n, const float* xs, float* y) { \
  for (int i = 0; i < n; ++i) { const float x = xs[i]; y[i] = (value); } }
)" + code);
    write("sil.toml", R"toml([defaults]
source = "f.cpp"
args = ["int n", "in float x[n]", "out float y[n]"]
params = { n = 1000 }
inputs = { x = "uniform(0, 10)" }
[tests]
)toml" + tests);
    return run("sil", {"--target", "cpu"});
  }
};

TEST_F(Judging, ABrokenReferenceIsNeverTheCodesFault) {
  const Ran ran = judge(R"(
MAP(same, x)
void crashes(int, const float*, float*) { *(volatile int*)nullptr = 1; }
void overruns(int n, const float* x, float* y) { std::copy_n(x, n + 1, y); }
void lazy(int n, const float* x, float* y) { std::copy_n(x, n - 1, y); }
void hangs(int, const float*, float*) { for (volatile bool on = true; on;) {} }
void misfit(int, const int*, float*) {})",
                        R"(crashes = { entry = "same", reference = "f.cpp:crashes" }
overruns = { entry = "same", reference = "f.cpp:overruns" }
lazy = { entry = "same", reference = "f.cpp:lazy" }
hangs = { entry = "same", reference = "f.cpp:hangs", timeout = "1s" }
misfit = { entry = "same", reference = "f.cpp:misfit" })");
  EXPECT_EQ(ran.code, 2) << ran.output;
  EXPECT_THAT(ran.message("crashes", "reference-error"),
              AllOf(HasSubstr("sil.toml:7"), HasSubstr("Segmentation fault")));
  EXPECT_THAT(ran.message("overruns", "reference-error"), HasSubstr("[1000]"));
  EXPECT_THAT(ran.message("lazy", "reference-error"), HasSubstr("y[999]"));
  EXPECT_THAT(ran.message("hangs", "reference-error"), HasSubstr("did not finish"));
  EXPECT_THAT(ran.message("misfit", "build-error"), HasSubstr("const int*"));
}

TEST_F(Judging, ACheckThatCouldNotFailIsInconclusive) {
  const Ran ran = judge(R"(
MAP(zero, 0 * x)
MAP(same, x)
template <class T> void nudge(int n, T* x) { for (int i = 0; i < n; ++i) x[i] += T(1e-9); }
MAP(not_a_number, std::log(-1 - x))
template <class T> T iterate(T v, bool other) {
  for (int i = 0; i < 200; ++i) v = other ? T(3.9) * (v - v * v) : T(3.9) * v * (1 - v);
  return v;
}
MAP(chaos, iterate(x / 11, true))
template <class T> void chaos_reference(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = iterate(x[i] / 11, false);
})",
                        R"(zeros = { entry = "zero", reference = "f.cpp:zero" }
exact_zeros = { entry = "zero", reference = "f.cpp:zero", tolerance = { y = "exact" } }
wide = { entry = "zero", reference = "f.cpp:same", tolerance = { y = { abs = 11 } } }
nudged = { entry = "nudge<float>", reference = "f.cpp:nudge", args = ["int n", "inout float x[n]"] }
nans = { entry = "not_a_number", reference = "f.cpp:not_a_number" }
chaos = { entry = "chaos", reference = "f.cpp:chaos_reference" })");
  EXPECT_EQ(ran.code, 2);
  for (const char* name : {"zeros", "wide", "nudged", "nans", "chaos"}) {
    EXPECT_EQ(ran.verdict(name), "error inconclusive") << name;
  }
  EXPECT_EQ(ran.verdict("exact_zeros"), "pass");
}

TEST_F(Judging, TheAllowanceHidesNoFaultBehindAJumpOrASentinel) {
  const Ran ran = judge(
      R"(
MAP(above, x > 2 ? x : 1)
MAP(at_or_above, x >= 2 ? x : 1)
MAP(nearest, 1 + std::rint(x))
MAP(truncated, 1 + (int)x)
MAP(depth, x > 3 ? FLT_MAX : x)
MAP(wrong_depth, x > 3 ? FLT_MAX : 1.01f * x))",
      R"(tie = { entry = "at_or_above", reference = "f.cpp:above", params = { n = 3 }, inputs = { x = [1, 2, 3] } }
tie_literal = { entry = "at_or_above", expected = { y = [1, 1, 3] }, params = { n = 3 }, inputs = { x = [1, 2, 3] } }
quantiser = { entry = "truncated", reference = "f.cpp:nearest" }
good_quantiser = { entry = "nearest", reference = "f.cpp:nearest" }
sentinel = { entry = "wrong_depth", reference = "f.cpp:depth" }
good_sentinel = { entry = "depth", reference = "f.cpp:depth" })");
  for (const char* name : {"tie", "tie_literal", "quantiser", "sentinel"}) {
    EXPECT_EQ(ran.verdict(name), "fail mismatch") << name;
  }
  EXPECT_EQ(ran.verdict("good_quantiser"), "pass");
  EXPECT_EQ(ran.verdict("good_sentinel"), "pass");
}

TEST_F(Judging, RoundingThatNoArrayExplainsIsStillAllowed) {
  const Ran ran = judge(
      R"(
void tone(int n, float w, float* y) { for (int i = 0; i < n; ++i) y[i] = std::sin(w * i); }
void detuned(int n, float w, float* y) { tone(n, w * 1.0001f, y); }
void exact_tone(int n, float w, float* y) { for (int i = 0; i < n; ++i) y[i] = std::sin(double(w) * i); }
void mean(int n, const unsigned char* p, float* y) { *y = 0; for (int i = 0; i < n; ++i) *y += p[i] / 255.f; }
void exact_mean(int n, const unsigned char* p, float* y) { long s = 0; for (int i = 0; i < n; ++i) s += p[i]; *y = s / 255.; }
template <class T> void clamp(int n, const T* x, T* y) { for (int i = 0; i < n; ++i) y[i] = std::max(x[i], 5.0); }
MAP(clamped, std::max(x, 5.f))
template <class T> void bin(int n, const T* x, int* y) { for (int i = 0; i < n; ++i) y[i] = x[i] * T(100000.1); })",
      R"(tone = { entry = "tone", reference = "f.cpp:exact_tone", args = ["int n", "float w", "out float y[n]"], params = { n = 5000, w = 0.7 }, inputs = {} }
detuned = { entry = "detuned", reference = "f.cpp:exact_tone", args = ["int n", "float w", "out float y[n]"], params = { n = 5000, w = 0.7 }, inputs = {} }
mean = { entry = "mean", reference = "f.cpp:exact_mean", args = ["int n", "in uint8_t p[n]", "out float y[1]"], params = { n = 100000 }, inputs = {} }
only_double = { entry = "clamped", reference = "f.cpp:clamp" }
binned = { entry = "bin<float>", reference = "f.cpp:bin", args = ["int n", "in float x[n]", "out int y[n]"] })");
  for (const char* name : {"tone", "mean", "only_double", "binned"}) {
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  }
  EXPECT_EQ(ran.verdict("detuned"), "fail mismatch");
}

TEST_F(Judging, AnInaccurateReferenceIsNamed) {
  const Ran ran = judge(R"(
void careful(int n, const float* x, float* y) { double s = 0; for (int i = 0; i < n; ++i) s += x[i]; *y = s; }
template <class T> void naive(int n, const T* x, T* y) { *y = 0; for (int i = 0; i < n; ++i) *y += x[i]; }
void plain(int n, const float* x, float* y) { naive(n, x, y); })",
                        R"toml([tests.plain]
entry = "careful"
reference = "f.cpp:plain"
args = ["int n", "in float x[n]", "out float y[1]"]
params = { n = 500000 }
inputs = { x = "normal(100, 1)" }
[tests.template]
entry = "careful"
reference = "f.cpp:naive"
args = ["int n", "in float x[n]", "out float y[1]"]
params = { n = 500000 }
inputs = { x = "const(0.1)" }
[tests.hopeless]
entry = "careful"
reference = "f.cpp:plain"
args = ["int n", "in float x[n]", "out float y[1]"]
params = { n = 40000000 }
inputs = { x = "uniform(0, 1)" })toml");
  EXPECT_EQ(ran.verdict("plain"), "pass");
  EXPECT_THAT(ran.test("plain")["notes"].dump(), HasSubstr("reference is inaccurate"));
  EXPECT_THAT(ran.test("template")["notes"].dump(), HasSubstr("reference is the inaccurate side"));
  EXPECT_EQ(ran.verdict("hopeless"), "error inconclusive");
  EXPECT_THAT(ran.test("hopeless")["notes"].dump(), HasSubstr("Accumulate in double"));
}

TEST_F(Judging, ALongFloatSumExcusesItsWorstCaseAndNoMore) {
  std::string tests;
  for (const char* name : {"careful", "backwards", "short_by_a_tenth"}) {
    tests.append(name)
        .append(" = { entry = '")
        .append(name)
        .append(
            R"toml(', params.n = 1000000, )toml"
            R"toml(reference = 'f.cpp:plain', args = ['int n', 'in float x[n]', 'out float y[1]'], )toml"
            R"toml(inputs.x = ['uniform(0, 1)', 'normal(100, 1)', 'const(0.1)'] })toml"
            "\n");
  }
  const Ran ran = judge(R"(
void plain(int n, const float* x, float* y) { *y = 0; for (int i = 0; i < n; ++i) *y += x[i]; }
void backwards(int n, const float* x, float* y) { *y = 0; while (n > 0) *y += x[--n]; }
void careful(int n, const float* x, float* y) { double s = 0; for (int i = 0; i < n; ++i) s += x[i]; *y = s; }
void short_by_a_tenth(int n, const float* x, float* y) { careful(n - n / 10, x, y); })",
                        tests);
  EXPECT_EQ(ran.verdict("careful"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("backwards"), "pass");
  EXPECT_EQ(ran.verdict("short_by_a_tenth"), "fail mismatch");
}

TEST_F(Judging, AFaultOfTwiceThePrintedResolutionFails) {
  const std::string code = R"(
MAP(line, (3 * x + 1) * GAIN)
MAP(wave, std::sin(100 * x) * GAIN)
void mean(int n, const float* x, float* y) { double s = 0; for (int i = 0; i < n; ++i) s += x[i]; *y = s / n * GAIN; }
void centred(int n, const float* x, float* y) { mean(n, x, y); const float m = *y / GAIN; for (int i = 0; i < n; ++i) y[i] = (x[i] - m) * GAIN; })";
  write("r.cpp", R"(#include <cmath>
template <class T> void line(int n, const T* x, T* y) { for (int i = 0; i < n; ++i) y[i] = 3 * x[i] + 1; }
void wave(int n, const float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = std::sin(100 * x[i]); }
void mean(int n, const float* x, float* y) { *y = 0; for (int i = 0; i < n; ++i) *y += x[i]; *y /= n; }
void centred(int n, const float* x, float* y) { mean(n, x, y); const float m = *y; for (int i = 0; i < n; ++i) y[i] = x[i] - m; })");
  for (const std::string name : {"line", "wave", "mean", "centred"}) {
    const std::string test = fmt::format(
        "t = {{ entry = '{0}', reference = 'r.cpp:{0}'{1} }}", name,
        name == "mean" ? ", params.n = 200000, args = ['int n', 'in float x[n]', 'out float y[1]']"
                       : "");
    const auto with_gain = [&](const std::string& gain) {
      return judge(fmt::format("#define GAIN {}{}", gain, code), test);
    };
    const std::string printed = with_gain("1").output;
    const std::size_t at = printed.find("resolution ");
    ASSERT_NE(at, std::string::npos) << printed;
    const std::string resolution = printed.substr(at + 11, 5);
    EXPECT_LT(std::stod(resolution), 1e-2) << printed;
    EXPECT_EQ(with_gain("(1 + 2 * " + resolution + ")").verdict("t"), "fail mismatch") << printed;
  }
}

TEST_F(Judging, ACaseInWhichAFaultCouldHideIsNotMadeUpForBySmallerOnes) {
  const Ran ran =
      judge(R"(
template <class T> T iterate(T v, int n, bool other) {
  while (n-- > 0) v = other ? T(3.9) * (v - v * v) : T(3.9) * v * (1 - v);
  return v;
}
MAP(chaos, iterate(x / 11, n, true))
template <class T> void chaos_reference(int n, const T* x, T* y) {
  for (int i = 0; i < n; ++i) y[i] = iterate(x[i] / 11, n, false);
}
MAP(mostly_nan, std::sqrt(n < 10 ? x : x - 9))
MAP(root, std::sqrt(x)))",
            R"(chaos = { entry = "chaos", reference = "f.cpp:chaos_reference", params.n = [3, 200] }
nans = { entry = "mostly_nan", reference = "f.cpp:mostly_nan", params.n = "1..500" }
root = { entry = "root", reference = "f.cpp:root", params.n = "1..500", inputs = {} })");
  EXPECT_EQ(ran.verdict("chaos"), "error inconclusive");
  EXPECT_EQ(ran.verdict("nans"), "error inconclusive");
  EXPECT_EQ(ran.verdict("root"), "pass") << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("cases no evidence"));
}

TEST_F(Judging, APrecisionIsProposedOnlyIfItExplainsTheErrors) {
  const Ran ran = judge(R"(
float narrow(float x) { int e; const float m = std::frexp(x, &e); return std::ldexp(std::rint(m * 2048) / 2048, e); }
MAP(same, x)
MAP(narrowed, narrow(x))
MAP(cancelled, (x + 40000) - 40000))",
                        R"(narrowed = { entry = "narrowed", reference = "f.cpp:same" }
cancelled = { entry = "cancelled", reference = "f.cpp:same" })");
  EXPECT_THAT(ran.test("narrowed")["findings"].dump(), HasSubstr("declare precision"));
  EXPECT_EQ(ran.verdict("cancelled"), "fail mismatch");
  EXPECT_THAT(ran.test("cancelled")["findings"].dump(), ::testing::Not(HasSubstr("precision")));
}

TEST_F(Judging, RoundingsOfA16BitOutputAreToldFromAFaultOfTheirSize) {
  write("k.cu", R"(#include <cuda_fp16.h>
#define KERNEL(name, value) __global__ void name(const __half* x, const __half* z, __half* y) { \
  const int i = threadIdx.x; const float a = x[i], b = z[i]; y[i] = (value); }
__device__ float step(float v) { return __half(v); }
KERNEL(rounded, step(step(step(a * a) * a) + step(step(b * b) * b)))
KERNEL(faulty, a * a * a * 1.001f + b * b * b * 0.999f))");
  write("r.cpp", R"(template <class T> void cubes(const T* x, const T* z, T* y) {
  for (int i = 0; i < 1024; ++i) y[i] = x[i] * x[i] * x[i] + z[i] * z[i] * z[i];
})");
  write("sil.toml", R"toml([defaults]
source = "k.cu"
reference = "r.cpp:cubes"
args = ["in half x[1024]", "in half z[1024]", "out half y[1024]"]
inputs = { x = "uniform(1, 2)", z = "uniform(1, 2)" }
grid = 1
block = 1024
[tests]
rounded = { kernel = "rounded" }
faulty = { kernel = "faulty" })toml");
  const Ran ran = run("sil", {"--target", "cpu"});
  EXPECT_EQ(ran.verdict("rounded"), "pass") << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("y is rounded to half more than once"));
  EXPECT_EQ(ran.verdict("faulty"), "fail mismatch");
  EXPECT_THAT(ran.test("faulty")["findings"].dump(), ::testing::Not(HasSubstr("precision")));
}

TEST_F(Judging, SumsInHalfAreToldFromALostTermEvenInOneElement) {
  write("k.cu", R"(#include <cuda_fp16.h>
__global__ void in_half(const __half* x, __half* y) {
  __half sum = y[0];
  for (int i = 0; i < 256; ++i) sum = __hadd(sum, x[i]);
  y[0] = sum;
}
__global__ void loses_one(const __half* x, __half* y) {
  float sum = y[0];
  for (int i = 1; i < 256; ++i) sum += float(x[i]);
  y[0] = sum;
})");
  write("r.cpp", R"(template <class T> void total(const T* x, T* y) {
  for (int i = 0; i < 256; ++i) y[0] += x[i];
})");
  write("sil.toml", R"toml([defaults]
source = "k.cu"
reference = "r.cpp:total"
args = ["in half x[256]", "inout half y[1]"]
inputs = { x = "uniform(1, 2)", y = "uniform(1, 2)" }
params = { draw = [0, 1, 2, 3, 4, 5] }
grid = 1
block = 1
[tests]
in_half = { kernel = "in_half" }
loses_one = { kernel = "loses_one" })toml");
  const Ran ran = run("sil", {"--target", "cpu"});
  EXPECT_THAT(ran.test("in_half")["findings"].dump(), HasSubstr("half-sums")) << ran.output;
  EXPECT_EQ(ran.verdict("loses_one"), "fail mismatch");
  EXPECT_THAT(ran.test("loses_one")["findings"].dump(), ::testing::Not(HasSubstr("precision")));
}

TEST_F(Judging, StatedTolerancesHoldOnBothSidesOfTheirLimit) {
  std::string tests;
  const auto add = [&](const std::string& name, const std::string& entry, const std::string& rule) {
    tests += name + " = { entry = '" + entry +
             "', reference = 'f.cpp:same', tolerance = { y = " + rule + " } }\n";
  };
  const std::vector<std::array<std::string, 3>> limits = {
      {"offset", "{ abs = 0.011 }", "{ abs = 0.009 }"},
      {"gain", "{ rel = 0.011 }", "{ rel = 0.009 }"},
      {"gain", "{ l2 = 0.011 }", "{ l2 = 0.009 }"},
      {"next", "{ ulp = 1 }", "{ ulp = 0.9 }"},
      {"few", "{ abs = 2, differing = 0.01 }", "{ abs = 2, differing = 0.009 }"},
      {"few", "{ differing = 0.01 }", "{ abs = 0.5, differing = 0.01 }"},
      {"same", "'exact'", ""}};
  for (std::size_t i = 0; i < limits.size(); ++i) {
    add("within" + std::to_string(i), limits[i][0], limits[i][1]);
    if (!limits[i][2].empty()) add("beyond" + std::to_string(i), limits[i][0], limits[i][2]);
  }
  add("beyond_exact", "next", "'exact'");
  add("beyond_nan", "one_nan", "{ l2 = 0.5 }");
  add("beyond_inf", "one_inf", "{ differing = 0.5 }");
  const Ran ran = judge(R"(MAP(same, x) MAP(offset, x + 0.01f) MAP(gain, x * 1.01f)
MAP(next, std::nextafter(x, 99.f)) MAP(few, x + (i % 100 == 0)) MAP(one_nan, i == 7 ? NAN : x)
MAP(one_inf, i == 7 ? INFINITY : x))",
                        tests);
  ASSERT_EQ(ran.results["tests"].size(), 16) << ran.output;
  for (const Json& test : ran.results["tests"]) {
    const std::string name = test["name"];
    EXPECT_EQ(ran.verdict(name), name.starts_with("within") ? "pass" : "fail mismatch") << name;
  }
}

}  // namespace
}  // namespace sil::testing
