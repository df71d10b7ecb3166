// `steps`, `plant` and `deadline`.
#include "host/data/zip.h"
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Loop : public OnEachTarget {
 protected:
  Loop() {
    write("k.cu", R"(#include <cmath>
static int step;
void start() { step = 0; }
__global__ void act(int late, const float* x, float* sum, float* memo, float* u) {
  const int i = threadIdx.x;
  u[i] = 1 - x[i] + (late < 0 ? 0 : memo[i]);
  memo[i] = 0;
  sum[i] += x[i];
  if (late == 1) u[i] += 0.01f;
  if (late == 2) u[i] = NAN;
  if (late == 3) u[i + 2] = 0;
  for (const long long end = clock64() + 40000000; late == 4 && clock64() < end;) {}
}
void control(int fault, const float* x, float* sum, float* memo, float* u) {
  act<<<1, 2>>>(step == 0 ? -1 : step >= 5 && step < 7 ? fault : 0, x, sum, memo, u);
  ++step;
})");
    write("r.cpp", R"(#include <cstdio>
#include <cstdlib>
template <class T> void control(int, const T* x, T* sum, T*, T* u) { for (int i = 0; i < 2; ++i) { u[i] = 1 - x[i]; sum[i] += x[i]; } }
void plant(int step, int, float* x, const float* sum, float*, const float* u) {
  static float level[2];
  if (u[0] != u[0] || (step == 0 && (u[0] != 0 || sum[1] != 20))) std::abort();
  for (int i = 0; i < 2; ++i) x[i] = level[i] += u[i] / (2 + 2 * i);
}
void breaks(int step, int, float*, const float*, float*, const float*) { if (step == 3) { std::puts("Too hot."); std::exit(1); } })");
  }

  void write_suite(const std::string& tests) const {
    write("sil.toml", R"toml([defaults]
source = "k.cu"
entry = "control"
init = "start"
memory = "device"
args = ["int fault", "in float x[2]", "inout float sum[2]", "scratch float memo[2]", "out float u[2]"]
params = { fault = 0 }
inputs = { sum = [10, 20] }
reference = "r.cpp:control"
plant = "r.cpp:plant"
steps = 9
[tests]
)toml" + tests);
  }

  // A lag that does what `plant` does, with a step of 0.5 s.
  void write_fmu(const std::string& name, int version, const std::string& variables,
                 const std::string& experiment) const {
    write("lag.c", R"(#include <stdbool.h>
#include <stddef.h>
#include <string.h>
static double v[5];
static int phase;
static int step(double t, double h) { static double now; v[0] += h * v[2]; v[1] += h * v[3] / 2 + v[4]; now += h; return t + h == now && phase == 2 ? 0 : 3; }
void* fmi2Instantiate(const char* n, int type, const char* guid) { return type == 1 && !strcmp(guid, "{7}") ? v : NULL; }
int fmi2SetupExperiment() { return 0; }
int fmi2EnterInitializationMode() { return phase++; }
int fmi2ExitInitializationMode() { return phase++; }
int fmi2SetReal(void* c, const unsigned* r, size_t n, const double* x) { v[*r] = *x; return 0; }
int fmi2SetInteger(void* c, const unsigned* r, size_t n, const int* x) { v[*r] = *x; return 0; }
int fmi2GetReal(void* c, const unsigned* r, size_t n, double* x) { *x = v[*r]; return 0; }
int fmi2DoStep(void* c, double t, double h) { return step(t, h); }
void* fmi3InstantiateCoSimulation(const char* n, const char* token) { return !strcmp(token, "{7}") ? v : NULL; }
int fmi3EnterInitializationMode() { return phase++; }
int fmi3ExitInitializationMode() { return phase++; }
int fmi3SetFloat32(void* c, const unsigned* r, size_t n, const float* x, size_t count) { while (count--) v[*r + count] = x[count]; return 0; }
int fmi3GetFloat64(void* c, const unsigned* r, size_t n, double* x, size_t count) { memcpy(x, v + *r, 8 * count); return 0; }
int fmi3DoStep(void* c, double t, double h) { return step(t, h); })");
    prepare_with({"gcc", "-shared", "-fPIC", "-o", "lag.so", "lag.c"});
    data::ZipWriter archive(path(name));
    archive.add(
        "modelDescription.xml",
        "<fmiModelDescription fmiVersion='" + std::to_string(version) +
            ".0' guid='{7}' instantiationToken='{7}'><CoSimulation modelIdentifier='lag'/>" +
            experiment + "<ModelVariables>" + variables +
            "</ModelVariables></fmiModelDescription>");
    archive.add(version == 2 ? "binaries/linux64/lag.so" : "binaries/x86_64-linux/lag.so",
                os::read_file(path("lag.so")));
    archive.finish();
  }
};

constexpr const char* kThreeSteps =
    "steps = 3, expected = { u = [[1, 1], [0.5, 0.75], [0.25, 0.5625]], sum = [[10, 20], [10.5, "
    "20.25], [11.25, 20.6875]] }";

TEST_P(Loop, AFailureNamesItsFirstStepAndWhoIsAtFault) {
  write_suite(std::string("known = { ") + kThreeSteps + R"toml( }
right = {}
drifts = { params = { fault = 1 } }
wrecks_plant = { params = { fault = 2 } }
strays = { params = { fault = 3 } }
plant_breaks = { plant = "r.cpp:breaks" }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("known"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  const Json steps = ran.test("right")["cases"][0]["steps"];
  ASSERT_EQ(steps["seconds"].size(), 9);
  EXPECT_EQ(steps["worst_seconds"],
            *std::max_element(steps["seconds"].begin(), steps["seconds"].end()));
  EXPECT_EQ(ran.finding("drifts", "mismatch")["step"], 5);
  EXPECT_THAT(ran.message("drifts", "mismatch"),
              AllOf(HasSubstr(" at step 5 is "), HasSubstr("4 of 18")));
  EXPECT_EQ(ran.finding("wrecks_plant", "mismatch")["step"], 5);
  EXPECT_EQ(ran.finding("strays", "out-of-bounds")["step"], 5);
  EXPECT_THAT(
      ran.message("plant_breaks", "reference-error"),
      AllOf(HasSubstr("the plant breaks called exit(1), at step 3"), HasSubstr("Too hot.")));
}

TEST_P(Loop, GoodStepsDoNotMakeUpForABadOne) {
  write_suite(
      "t = { params = { fault = 1 }, steps = 1000, plant = 'still.cpp:still', inputs = { x = "
      "'const(0)', sum = [1, 2] }, tolerance = { u = { l2 = 0.002 } } }");
  write("still.cpp", "void still(int, int, float*, const float*, float*, const float*) {}");
  EXPECT_THAT(sil().message("t", "mismatch"),
              HasSubstr("at step 5, u is off by 0.01 in the relative 2-norm"));
}

TEST_P(Loop, ASlowPlantDoesNotCountAgainstTheTimeout) {
  write("slow.cpp",
        "#include <unistd.h>\nvoid slow(int, int, float*, const float*, float*, const float*) { "
        "usleep(300000); }");
  write_suite("t = { plant = 'slow.cpp:slow', timeout = '1s', steps = 7 }");
  EXPECT_EQ(sil().verdict("t"), "pass");
}

TEST_P(Loop, ADeadlineIsJudgedOnTheGpuAlone) {
  write_suite("met = { deadline = '10ms' }\nmissed = { deadline = '10ms', params = { fault = " +
              std::string(on_gpu() ? "4" : "0") +
              " } }\n"
              "hopeless = { deadline = '1us' }");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("met"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("hopeless"), on_gpu() ? "fail deadline" : "pass");
  EXPECT_EQ(ran.test("missed")["cases"][0]["steps"]["missed"],
            on_gpu() ? Json({5, 6}) : Json::array());
  if (!on_gpu()) return;
  EXPECT_EQ(ran.finding("missed", "deadline")["step"], 5);
}

TEST_P(Loop, AnFmuOfEitherVersionIsAPlant) {
  const auto scalar = [](const std::string& name, const std::string& reference,
                         const std::string& causality, const std::string& type = "Real") {
    return "<ScalarVariable name='" + name + "' valueReference='" + reference + "' causality='" +
           causality + "'><" + type + "/></ScalarVariable>";
  };
  const std::string inputs = scalar("u[1]", "2", "input") + scalar("u[2]", "3", "input") +
                             scalar("fault", "4", "parameter", "Integer");
  const std::string half = "<DefaultExperiment stepSize='0.5'/>";
  write_fmu("two.fmu", 2, scalar("x[2]", "1", "output") + scalar("x[1]", "0", "output") + inputs,
            half);
  write_fmu(
      "three.fmu", 3,
      "<Float64 name='x' valueReference='0' causality='output'><Dimension start='2'/></Float64>"
      "<Float32 name='u' valueReference='2' causality='input'><Dimension start='2'/></Float32>",
      "");
  write_fmu("misnamed.fmu", 2, scalar("level", "0", "output") + inputs, half);
  write_fmu("narrow.fmu", 2, scalar("x", "0", "output") + inputs, half);
  write_suite(std::string("two = { plant = 'two.fmu', ") + kThreeSteps +
              " }\nthree = { plant = 'three.fmu', step_size = '500ms', " + kThreeSteps + R"toml( }
tuned = { plant = "two.fmu", params = { fault = 8 }, steps = 2, expected = { u = [1, 1, 0.5, -7.25], sum = [10, 20, 10.5, 28.25] } }
unsized = { plant = "three.fmu" }
misnamed = { plant = "misnamed.fmu" }
narrow = { plant = "narrow.fmu" }
)toml");
  const Ran ran = sil();
  for (const char* name : {"two", "three", "tuned"})
    EXPECT_EQ(ran.verdict(name), "pass") << ran.output;
  EXPECT_THAT(ran.message("unsized", "reference-error"), HasSubstr("step_size"));
  EXPECT_THAT(ran.message("misnamed", "reference-error"),
              AllOf(HasSubstr("has no output x"), HasSubstr("it has level")));
  EXPECT_THAT(ran.message("narrow", "reference-error"),
              HasSubstr("has x as one number, but a case has it as [2]"));
}

SIL_ON_EACH_TARGET(Loop);

}  // namespace
}  // namespace sil::testing
