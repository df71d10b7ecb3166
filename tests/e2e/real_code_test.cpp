// References by name, waivers, and what is said when a signature does not fit. The corpus
// `projects` has the verdicts of the rest.
#include "tests/project/project.h"

namespace sil::testing {
namespace {
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class RealCode : public OnEachTarget {
 protected:
  RealCode() {
    write("k.cu", R"(enum Mode { kPlain, kNegated = sizeof(int), kLast };
__global__ void mix(const float* a, const float* b, const float* bias, float* y, Mode mode) {
  y[threadIdx.x] = a[threadIdx.x] - 2 * b[threadIdx.x];
}
__global__ void twice(const float* a, float* y) {}
__global__ void twice(const int* a, int* y) {})");
  }

  void write_suite(const std::string& tests) const {
    write("sil.toml", R"([defaults]
source = "k.cu"
kernel = "mix"
args = ["in float a[n]", "in float b[n]", "const float* bias = nullptr", "out float y[n]", "Mode mode"]
grid = 1
block = "n"
params = { n = 5, factor = 2, mode = "kPlain" }
expected.y = [0, 0, 0, 0, 0]
inputs = { a = [2, 4, 6, 8, 10], b = [1, 2, 3, 4, 5] }
)" + tests);
  }

  [[nodiscard]] std::string refusal_of(const std::string& keys) const {
    write_suite("[tests.t]\n" + keys);
    const Ran ran = sil();
    EXPECT_EQ(ran.code, 2) << ran.output;
    return ran.output;
  }
};

TEST_P(RealCode, PythonTakesItsArgumentsByName) {
  SIL_NEEDS_NUMPY();
  write("r.py", R"(def named(b, bias, factor, a, unknown=0):
    assert bias is None
    return a - factor * b + unknown
def placed(p, q, mode=7):
    return p - (2 + mode) * q
def listed(p, q, by):
    return p - by * q
def mixed_up(b, a):
    return b - 2 * a)");
  write_suite(R"toml([tests]
named = { reference = "r.py:named", inputs = {} }
placed = { reference = "r.py:placed", inputs = {} }
listed = { reference = "r.py:listed(a, b, factor)", inputs = {} }
mixed_up = { reference = "r.py:mixed_up", inputs = {} })toml");
  const Ran ran = sil();
  for (const char* name : {"named", "placed", "listed"})
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("mixed_up"), "fail mismatch");
}

TEST_P(RealCode, MatlabTakesItsArgumentsByName) {
  SIL_NEEDS_OCTAVE();
  write(
      "named.m",
      "function y = named(b, bias, factor, a)\nassert(isempty(bias));\ny = a - factor * b;\nend\n");
  write_suite("[tests.named]\nreference = 'named.m:named'\ninputs = {}");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("named"), "pass") << ran.output;
}

TEST_P(RealCode, MistakesAreToldInTheSuitesTerms) {
  write("r.cpp", "void f(const float* a, float* y) {}");
  EXPECT_THAT(refusal_of("params = { n = 5, mode = 'kPlane' }"),
              HasSubstr("did you mean \"kPlain\"?"));
  EXPECT_THAT(refusal_of("params = { n = 5, mode = 'kLast' }"),
              HasSubstr("the value of kLast can't be worked out"));
  EXPECT_THAT(refusal_of("params = { n = 'm', m = 'n + 1', mode = 0 }"),
              HasSubstr("\"n\" depends on itself"));
  EXPECT_THAT(refusal_of("params = { n = '5 / m', m = [1, 0], mode = 0 }"),
              HasSubstr("division by zero"));
  EXPECT_THAT(refusal_of("reference = 'r.cpp:f(a, z)'"),
              HasSubstr("can't be given \"z\"; it may get a, b,"));
  EXPECT_THAT(refusal_of("reference = 'r.cpp:f(a, b)'"), HasSubstr("must be given each output"));
  EXPECT_THAT(refusal_of("compile_commands = 'build'"), HasSubstr("CMAKE_EXPORT_COMPILE_COMMANDS"));
  EXPECT_THAT(refusal_of("args = ['out float y[n]', 'in float s.data[n]']"),
              HasSubstr("s.data needs a struct s before it"));
  EXPECT_THAT(
      refusal_of("kernel = 'twice'\nparams.n = 5\ninputs.a = 'const(0)'\nargs = ['in double a[n]', "
                 "'out float y[n]']"),
      AllOf(HasSubstr("`args` fits no form of twice"),
            HasSubstr("form: __global__ void twice(const int* a, int* y)"),
            Not(HasSubstr("sil_module"))));
}

TEST_P(RealCode, AWaiverNeedsItsReasonAndIsListedInEachReport) {
  EXPECT_THAT(refusal_of("allow = [{ kind = 'race', at = 'k.cu:3' }]"), HasSubstr("needs \"why\""));
  EXPECT_THAT(refusal_of("allow = [{ kind = 'mismatch', at = 'y', why = 'x' }]"),
              HasSubstr("can't be waived"));
  EXPECT_THAT(refusal_of("allow = [{ kind = 'race', at = 'k.cu', why = 'x' }]"),
              HasSubstr("neither a line"));

  write_suite(
      "[tests.t]\nallow = [{ kind = 'race', at = 'k.cu:3', why = 'it was there once' }]\n"
      "expected.y = [1, 0, 0, 0, 0]\ninputs = { a = [3, 4, 6, 8, 10], b = [1, 2, 3, 4, 5] }");
  const Ran ran = sil({"--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"});
  EXPECT_EQ(ran.verdict("t"), "pass") << ran.output;
  for (const char* report : {"results.json", "r.xml", "r.md", "r.html"})
    EXPECT_THAT(os::read_file(path(report)), HasSubstr("race at k.cu:3 (it was there once)"))
        << report;
  EXPECT_EQ(ran.output.find("It matched nothing") == std::string::npos, on_gpu()) << ran.output;
}

TEST_P(RealCode, AWaivedLeakPassesAndAnotherFails) {
  write("k.cu", R"(void f(float* y) {
  void* lost;
  cudaMalloc(&lost, 64);
  y[0] = 1;
})");
  write("sil.toml", R"([defaults]
source = "k.cu"
entry = "f"
args = "out float y[1]"
expected.y = [1]
params.again = [1, 2, 3]
[tests]
waived.allow = [{ kind = "leak", at = "k.cu:3", why = "it is called once" }]
other.allow = [{ kind = "leak", at = "k.cu:4", why = "it is called once" }])");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("waived"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("other"), "fail leak") << ran.output;
}

// The result is right only while the warps keep their pace.
TEST_P(RealCode, AWaivedRaceThatChangesTheResultHidesNoOtherOnAGpu) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU target gives that result at once";
  write(
      "k.cu",
      R"(__device__ int linger() { long long end = clock64() + 5000; while (clock64() < end); return end < 0; }
template <bool kWaits> __global__ void f(const float* x, float* y) {
  __shared__ float first[64], second[64]; const int i = threadIdx.x;
  first[i] = x[i];
  const float read = first[63 - i + linger()];
  __syncthreads();
  second[i] = read;
  if (kWaits) __syncthreads();
  y[i] = second[63 - i + linger()];
})");
  write("r.cpp", "void f(const float* x, float* y) { for (int i = 0; i < 64; ++i) y[i] = x[i]; }");
  write("sil.toml", R"([defaults]
source = "k.cu"
args = ["in float x[64]", "out float y[64]"]
grid = 1
block = 64
reference = "r.cpp:f"
allow = [{ kind = "race", at = "k.cu:5", why = "it has always worked" }]
[tests]
waived.kernel = "f<true>"
second.kernel = "f<false>"
unwaived = { kernel = "f<true>", allow = [] })");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("waived"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("unwaived"), "fail race") << ran.output;
  EXPECT_THAT(ran.message("second", "race"), HasSubstr("k.cu:7"));
}

SIL_ON_EACH_TARGET(RealCode);

}  // namespace
}  // namespace sil::testing
