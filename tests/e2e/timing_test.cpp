// `sil bench` and --baseline. Planted slowdowns are gross, so that no test rests on a fine timing.
#include <boost/algorithm/string/replace.hpp>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// It traps unless y is as it was drawn, so it passes only if that is restored for every call.
constexpr const char* kTimedKernel = R"(
#include "settings.h"
__global__ void step(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (y[i] > 1) __trap();
#ifdef __CUDA_ARCH__
  for (const long long start = clock64(); clock64() - start < CYCLES;) {}
#endif
  y[i] = (y[i] + x[i]) * GAIN + 2;
}
void whole(int n, const float* x, float* y) { step<<<(n + 63) / 64, 64>>>(n, x, y); }
)";

constexpr const char* kTimedSuite = R"toml([defaults]
source = "k.cu"
args = ["int n", "in float x[n]", "inout float y[n]"]
grid = "ceil_div(n, 64)"
block = 64
memory = "device"
reference = "r.cpp:step"
params = { n = [64, 1000] }
inputs = { x = "uniform(0, 1)", y = "uniform(0, 1)" }
tolerance = { y = { rel = 1e-3 } }
[tests.kernel]
kernel = "step"
[tests.entry]
entry = "whole"
)toml";

class Timing : public OnEachTarget {
 protected:
  void SetUp() override {
    OnEachTarget::SetUp();
    write("k.cu", kTimedKernel);
    write("r.cpp",
          "void step(int n, const float* x, float* y) {\n"
          "  for (int i = 0; i < n; ++i) y[i] = y[i] + x[i] + 2;\n}");
    write("sil.toml", kTimedSuite);
    set(1);
  }

  void set(int slowness, const std::string& gain = "1.0f") const {
    write("settings.h",
          "#define CYCLES " + std::to_string(slowness * 400'000) + "\n#define GAIN " + gain + "\n");
  }

  Json make_baseline(const std::string& verb, const Words& arguments = {}) const {
    const Ran ran = sil(arguments, verb);
    EXPECT_EQ(ran.code, 0) << ran.output;
    write("base.json", ran.results.dump());
    return ran.results;
  }

  void expect_refusal(const Words& arguments, const std::string& cause,
                      const std::string& verb = "run") const {
    const Ran ran = sil(arguments, verb);
    EXPECT_EQ(ran.code, 2) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
};
SIL_ON_EACH_TARGET(Timing);

class GpuTiming : public Timing {};
INSTANTIATE_TEST_SUITE_P(On, GpuTiming, ::testing::Values("gpu"));

TEST_P(Timing, BenchSamplesWhatPassesWithItsDataRestored) {
  write("sil.toml", std::string(kTimedSuite) +
                        "[tests.wrong]\nkernel = 'step'\nreference = 'other.cpp:step'\n"
                        "[tests.stepped]\nkernel = 'step'\nsteps = 1\n");
  write("other.cpp", "void step(int n, const float*, float* y) { while (n--) y[n] = 9; }");
  const Ran ran = sil({}, "bench");
  EXPECT_EQ(ran.verdict("wrong"), "fail mismatch");
  EXPECT_TRUE(ran.test("wrong").at("cases").at(0).at("timing").is_null());
  for (const char* name : {"kernel", "entry", "stepped"}) {
    ASSERT_EQ(ran.verdict(name), "pass") << ran.output;
    const Json test = ran.test(name);
    EXPECT_EQ(test.at("method").at("cache"), "warm");
    EXPECT_EQ(test.at("method").at("timer"), !on_gpu()                      ? "emulation"
                                             : name == std::string("entry") ? "wall-clock"
                                                                            : "cupti");
    EXPECT_EQ(test.at("cases").at(1).at("bytes"), 12000);
    const Json call = test.at("cases").at(1).at("timing").at("call");
    EXPECT_GE(call.at("samples"), 5);
    EXPECT_GT(call.at("median"), 0);
    EXPECT_LE(call.at("median"), call.at("p99"));
    EXPECT_LE(call.at("p99"), call.at("worst"));
  }
  EXPECT_THAT(ran.output, AllOf(HasSubstr("p99"), HasSubstr("n=1000"),
                                HasSubstr(on_gpu() ? "timed    by CUPTI" : "are not GPU times")));
}

TEST_P(Timing, TheTimeoutIsForEachCallAndNotForAllSamples) {
  write("k.cu", "#include <unistd.h>\nvoid slow(int* y) { usleep(30000); *y = 7; }");
  write("sil.toml",
        "[tests.slow]\nsource = 'k.cu'\nentry = 'slow'\nargs = ['out int y[1]']\n"
        "expected = { y = [7] }\ntimeout = '1s'");
  const Ran ran = sil({}, "bench");
  ASSERT_EQ(ran.verdict("slow"), "pass") << ran.output;
  EXPECT_GE(ran.test("slow").at("cases").at(0).at("timing").at("call").at("median"), 0.03);
}

TEST_P(Timing, CodeThatBreaksWhileItIsSampledHasNotPassed) {
  write("k.cu",
        "#include <cstdlib>\nvoid worn(int* y) { static int calls; if (++calls > 6) abort(); *y = "
        "7; }");
  write("sil.toml",
        "[tests.worn]\nsource = 'k.cu'\nentry = 'worn'\nargs = ['out int y[1]']\n"
        "expected = { y = [7] }");
  const Ran ran = sil({}, "bench");
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.message("worn", "tool-error"), HasSubstr("could not be measured: crashed"));
}

TEST_P(Timing, AnErrorThatGrewIsShownAndStillPasses) {
  make_baseline("run");
  EXPECT_THAT(sil({"--baseline", "base.json", "--threshold", "1000"}).output,
              AllOf(HasSubstr("4 of 4 cases compared"), Not(HasSubstr("grew"))));
  set(1, "1.0001f");
  const Ran ran = sil({"--baseline", "base.json", "--threshold", "1000"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.test("kernel").at("notes").dump(), HasSubstr("The error in y grew from"));
}

TEST_P(Timing, OnlyTimesOnAGpuAreJudged) {
  // Arrays that span several granules of pinned memory are uploaded piece by piece.
  if (on_gpu())
    write("sil.toml",
          boost::replace_first_copy(std::string(kTimedSuite), "1000]", "3000000, 5000000]"));
  for (const char* verb : {"run", "bench"}) {
    Json baseline = make_baseline(verb, {"--filter", "kernel"});
    for (Json& each : baseline["tests"][0]["cases"]) {
      each["target_seconds"] = 1e-9;
      if (!each["timing"].is_null()) each["timing"]["call"]["median"] = 1e-9;
    }
    write("base.json", baseline.dump());
    const Ran ran = sil({"--baseline", "base.json"});
    EXPECT_EQ(ran.verdict("kernel"), on_gpu() ? "fail slower" : "pass") << ran.output;
    EXPECT_THAT(ran.test("entry").at("notes").dump(), HasSubstr("none is compared"));
  }
}

TEST_P(Timing, ABaselineThatCannotServeIsRefusedAndKept) {
  Json baseline = make_baseline("run", {"--filter", "kernel"});
  expect_refusal({"--baseline", "missing.json"}, "missing.json");
  expect_refusal({"--baseline", "sil.toml"}, "cannot read these results");
  expect_refusal({"--baseline", ""}, "needs a path");
  expect_refusal({"--baseline", "base.json", "--threshold", "nan"}, "must be a percentage");
  expect_refusal({"--baseline", "base.json", "--filter", "entry"}, "none of the selected cases");
  expect_refusal({"--baseline", "base.json", "--html", "./base.json"}, "is also an input");
  EXPECT_EQ(os::read_file(path("base.json")), baseline.dump());

  baseline["target"]["kind"] = "gpu";
  baseline["target"]["name"] = "Orin";
  write("base.json", baseline.dump());
  expect_refusal({"--baseline", "base.json"}, "is from another device, Orin");
  expect_refusal({"--baseline", "base.json"}, "the single calls of `run`", "bench");
  baseline["tests"][0].erase("method");
  write("base.json", baseline.dump());
  expect_refusal({"--baseline", "base.json"}, "an earlier release");
}

TEST_P(GpuTiming, ASlowdownFailsWithTheCommandThatRepeatsIt) {
  for (const std::string verb : {"run", "bench"}) {
    set(1);
    make_baseline(verb);
    EXPECT_EQ(sil({"--baseline", "base.json", "--threshold", "50"}, verb).code, 0);
    set(4);
    const Ran ran = sil({"--baseline", "base.json"}, verb);
    EXPECT_EQ(ran.code, 1);
    for (const char* name : {"kernel", "entry"}) {
      EXPECT_EQ(ran.verdict(name), "fail slower") << ran.output;
      EXPECT_THAT(ran.test(name).at("repeat").get<std::string>(),
                  AllOf(HasSubstr("sil " + verb), HasSubstr("--baseline base.json")));
    }
    // Its results serve as the next baseline, once the slowdown is accepted.
    write("base.json", ran.results.dump());
    EXPECT_EQ(sil({"--baseline", "base.json", "--threshold", "50"}, verb).code, 0);
  }
}

TEST_P(GpuTiming, MethodsAreNamedAndNeverMixed) {
  make_baseline("bench", {"--filter", "kernel", "--cache", "cold"});
  expect_refusal({"--baseline", "base.json", "--cache", "warm"}, "another method", "bench");
  expect_refusal({"--baseline", "base.json", "--timer", "events"}, "another method", "bench");
  environment_["SIL_GPU_WITHOUT"] = "cupti";
  expect_refusal({"--baseline", "base.json", "--filter", "kernel"}, "another method", "bench");
  expect_refusal({"--timer", "cupti"}, "CUPTI was asked for", "bench");
  expect_refusal({"--trace", "trace.json"}, "could not be traced");
  const Json method = make_baseline("bench").at("tests").at(0).at("method");
  EXPECT_EQ(method.at("timer"), "events");
  EXPECT_GT(method.at("copy_bytes_per_second"), 1e9);
}

TEST_P(GpuTiming, AnEntryIsTimedWithoutItsChecks) {
  write("k.cu", R"(#include <cstdio>
// Where memory is guarded, no two buffers share a page.
void probe(int* y) {
  char *a, *b;
  cudaMalloc(&a, 8), cudaMalloc(&b, 8);
  if (b - a < 4096 && a - b < 4096) fclose(fopen("was-plain", "w"));
  cudaFree(a), cudaFree(b), *y = 7;
})");
  write("sil.toml",
        "[tests.probe]\nsource = 'k.cu'\nentry = 'probe'\nargs = ['out int y[1]']\n"
        "expected = { y = [7] }");
  EXPECT_EQ(sil().verdict("probe"), "pass");
  EXPECT_TRUE(std::filesystem::exists(path("was-plain")));
}

TEST_P(GpuTiming, ResourcesAreThoseThatCudaTells) {
  write("k.cu", R"(#include <cstdio>
__global__ void spills(int* y) {
  int stack[40];
  for (int i = 0; i < 40; ++i) stack[i] = 7 + blockIdx.x * i * i;
  for (int i = 0; i <= blockIdx.y; ++i) stack[(threadIdx.x + i) % 40] += blockIdx.z;
  *y = stack[threadIdx.x / 32];
}
__global__ void tiles(int* y) {
  __shared__ volatile int tile[5000];
  tile[threadIdx.x] = 7;
  *y = tile[threadIdx.x];
}
void all(int* y) {
  FILE* told = fopen("told.json", "w");
  const char* mark = "[";
  for (auto kernel : {spills, tiles}) {
    for (int threads : {32, 96, 200, 704}) {
      cudaFuncAttributes of;
      int blocks, most;
      cudaFuncGetAttributes(&of, kernel);
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
      fprintf(told, "%s[%d, %d, %zu, %zu, %f]", mark, threads, of.numRegs, of.localSizeBytes,
              of.sharedSizeBytes, 1.0 * blocks * ((threads + 31) / 32 * 32) / most);
      mark = ",";
      kernel<<<1, threads>>>(y);
    }
  }
  fputs("]", told), fclose(told);
})");
  write("sil.toml", R"([defaults]
source = "k.cu"
args = ["out int y[1]"]
expected = { y = [7] }
[tests.all]
entry = "all"
memory = "device"
[tests.spills]
kernel = "spills"
grid = 1
block = 32
)");
  const Ran ran = sil({"--trace", "trace.json"});
  ASSERT_EQ(ran.code, 0) << ran.output;
  const Json told = Json::parse(os::read_file(path("told.json")));
  const auto expect_same = [](const Json& kernel, const Json& row) {
    EXPECT_THAT(row,
                ElementsAre(kernel.at("threads"), kernel.at("registers"), kernel.at("local_bytes"),
                            kernel.at("shared_bytes"), ::testing::_));
    EXPECT_NEAR(kernel.at("occupancy"), row.at(4), 1e-3) << kernel;
  };
  for (std::size_t i = 0; i < 8; ++i) expect_same(ran.test("all").at("kernels").at(i), told.at(i));
  expect_same(ran.test("spills").at("kernels").at(0), told.at(0));
  EXPECT_GE(told.at(0).at(2), 160);
}

TEST_P(GpuTiming, SpillsAreToldFromArraysOnTheStack) {
  write("k.cu", R"(__global__ void work(int* y) {
  volatile int* live = y;
#if HUNGRY
  int values[300], sum = 0;
#pragma unroll
  for (int i = 0; i < 300; ++i) values[i] = *live;
#pragma unroll
  for (int i = 0; i < 300; ++i) sum = sum * values[299 - i] + values[i];
  *live = sum;
#else
  volatile int values[40];
  for (int i = 0; i < 40; ++i) values[(threadIdx.x + i) % 40] = i;
  *live = values[blockIdx.x];
#endif
  *live = 7;
}
void launch(int* y) { work<<<1, 1>>>(y); }
)");
  write("sil.toml", R"([defaults]
source = "k.cu"
args = ["out int y[1]"]
expected = { y = [7] }
[tests.array]
kernel = "work"
grid = 1
block = 1
[tests.kernel]
kernel = "work"
grid = 1
block = 1
flags = ["-DHUNGRY"]
[tests.entry]
entry = "launch"
memory = "device"
flags = ["-DHUNGRY"]
)");
  const Ran ran = sil({"--trace", "trace.json"});
  ASSERT_EQ(ran.code, 0) << ran.output;
  const auto use_of = [&](const char* test) { return ran.test(test).at("kernels").at(0); };
  EXPECT_GE(use_of("array").at("local_bytes"), 160);
  EXPECT_EQ(use_of("array").at("spilled_bytes"), 0);
  for (const char* test : {"kernel", "entry"})
    EXPECT_GE(use_of(test).at("spilled_bytes"), 4 * (300 - 255)) << test;
}

TEST_P(Timing, ATraceShowsTheCallsAndNamesTheWaste) {
  write("k.cu", R"(#include <nvtx3/nvToolsExt.h>
#include <unistd.h>
__global__ void twice(int n, float* y) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] *= 2;
}
void wasteful(int n, float* y) {
  for (const char* stage : {"first", "second"}) {
    nvtxRangePushA(stage);
    float* on_gpu;
    cudaMalloc(&on_gpu, n * 4);
    cudaMemcpy(on_gpu, y, n * 4, cudaMemcpyHostToDevice);
    twice<<<1, 128>>>(n, on_gpu);
    cudaMemcpy(y, on_gpu, n * 4, cudaMemcpyDeviceToHost);
    cudaFree(on_gpu);
    nvtxRangePop();
    usleep(5000);
  }
})");
  write("r.cpp", "void times4(int n, float* y) { while (n--) y[n] *= 4; }");
  write("sil.toml",
        "[tests.wasteful]\nsource = 'k.cu'\nentry = 'wasteful'\nreference = 'r.cpp:times4'\n"
        "args = ['int n', 'inout float y[n]']\nparams = { n = [10, 25000] }");
  if (!on_gpu()) return expect_refusal({"--trace", "trace.json"}, "--trace needs a GPU");
  const Ran ran = sil({"--trace", "trace.json"});
  ASSERT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output,
              AllOf(HasSubstr("100 kB are copied down to the host and straight up"),
                    HasSubstr("The GPU is idle"), HasSubstr("2 launches are too small")));
  const Json events = Json::parse(os::read_file(path("trace.json"))).at("traceEvents");
  std::map<int, std::string> names;
  std::map<std::string, Words> rows;
  for (const Json& event : events) {
    if (event.at("ph") == "M") names[event.at("tid")] = event.at("args").at("name");
    if (event.at("ph") == "X") rows[names.at(event.at("tid"))].push_back(event.at("name"));
  }
  rows["CPU thread 1"].resize(8);
  EXPECT_THAT(rows["CPU thread 1"],
              ElementsAre("wasteful", "first", "cudaMalloc", "cudaMemcpy", "cudaLaunchKernel",
                          "cudaMemcpy", "cudaFree", "second"));
  EXPECT_THAT(rows["GPU stream 1"], ::testing::SizeIs(6));
  for (const char* name : {"twice(int, float*)", "copy to the GPU", "copy to the host"})
    EXPECT_EQ(std::ranges::count(rows["GPU stream 1"], name), 2) << name;
  EXPECT_THAT(rows["GPU stream 1 NVTX"], ElementsAre("first", "second"));
}

}  // namespace
}  // namespace sil::testing
