// --sanitize, --coverage and --debug.
#include <csignal>
#include <sstream>

#include "tests/project/project.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

// Each faulty kernel gives the right numbers, and most escape the ordinary checks.
constexpr const char* kHiddenFaults =
    R"(#define INDEX const int i = blockIdx.x * blockDim.x + threadIdx.x
__global__ void scale(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = 2 * x[i]; }
__global__ void overrun(int n, const float* x, float* y) {
  INDEX; if (i < n) y[i] = 2 * x[i];
  if (i == n && n > 50) (void)((const volatile float*)x)[i];
}
__global__ void race(int n, const float* x, float* y) {
  INDEX; __shared__ volatile int last;
  if (n > 50) last = i;
  if (i < n) y[i] = 2 * x[i];
}
__global__ void unset(int n, const float* x, float* y) {
  INDEX; if (i >= n) return;
  if (n > 50) (void)((volatile float*)y)[i];
  y[i] = 2 * x[i];
}
__global__ void mask(int n, const float* x, float* y) {
  INDEX; const unsigned low = __ballot_sync(~0u, i % 32 < 16);
  if (i < n) y[i] = 2 * x[i];
  if (n > 50 && i % 32 <= 16) { __syncwarp(low); if (i < n) ((volatile float*)y)[i] = 2 * x[i]; }
}
__global__ void staged(int n, const float* x, float* y) {
  INDEX; __shared__ float tile[64];
  if (i < n) tile[63 - threadIdx.x] = x[i];
  __syncthreads();
  if (i < n) y[i] = 2 * tile[63 - threadIdx.x];
}
template <bool kFaulty> void launch(int n, const float* x, float* y) {
  float *own, *spare;
  cudaMalloc(&own, 4 * n + 64);
  cudaMallocAsync(&spare, 4 * n + 64, 0);
  (kFaulty ? unset : scale)<<<(n + 63) / 64, 64>>>(n, x, spare);
  cudaMemcpy(own, spare, 4 * n + 64, cudaMemcpyDeviceToDevice);
  cudaMemcpy(y, own, 4 * n, cudaMemcpyDeviceToDevice);
  cudaFreeAsync(spare, 0);
  cudaFree(own);
}
)";

// As kScaleDefaults, but it suits entries too.
constexpr const char* kDefaults = R"toml([defaults]
source = "k.cu"
args = ["int n", "in float x[n]", "out float y[n]"]
reference = "r.cpp:scale"
params = { n = [1, 7, 30, 100, 110] }
inputs = { x = "normal(0, 1)" }
[tests]
)toml";

std::string kernel_test(const std::string& name, const std::string& more = "") {
  return name + " = { kernel = '" + name + "', grid = 'ceil_div(n, 64)', block = 64" + more +
         " }\n";
}

bool is_installed(const std::string& program) {
  return os::find_program(program) || os::find_program("/usr/local/cuda/bin/" + program);
}

class Sanitize : public Project {
 protected:
  void SetUp() override {
    if (!machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
    write("k.cu", kHiddenFaults);
    write("r.cpp", kScaleReference);
  }

  [[nodiscard]] Ran sanitize(const std::string& tests) const {
    write("sil.toml", kDefaults + tests);
    return run("sil", {"--sanitize"});
  }

  // "k.cu:5 n=100": the first line and the case of what this tool found.
  static std::string place(const Ran& ran, const std::string& name, const std::string& tool,
                           const std::string& kind) {
    const Json test = ran.test(name);
    for (const Json& finding : test["findings"]) {
      if (finding["kind"] != kind || !finding["message"].get<std::string>().starts_with(tool))
        continue;
      const Json& line = finding["lines"].at(0);
      for (const Json& each : test["cases"]) {
        if (each["id"] != finding["case"]) continue;
        return fs::path(line["file"].get<std::string>()).filename().string() + ":" +
               line["line"].dump() + " n=" + each["params"]["n"].dump();
      }
    }
    return "nothing in " + ran.output;
  }
};

TEST_F(Sanitize, PassesCorrectCodeAndListsItsTools) {
  const Ran ran =
      sanitize(kernel_test("staged") + "entry = { entry = 'launch<false>', memory = 'device' }");
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.results["target"]["checks"].get<Words>(),
              IsSupersetOf({"memcheck", "racecheck", "initcheck", "synccheck"}));
}

TEST_F(Sanitize, FindsFaultsWithTheirLinesAndCases) {
  const Ran ran = sanitize(kernel_test("overrun") + kernel_test("race") + kernel_test("unset") +
                           kernel_test("mask"));
  EXPECT_EQ(ran.code, 1);
  EXPECT_EQ(place(ran, "overrun", "memcheck", "out-of-bounds"), "k.cu:5 n=100");
  EXPECT_EQ(place(ran, "race", "racecheck", "race"), "k.cu:9 n=100");
  EXPECT_EQ(place(ran, "unset", "initcheck", "uninitialized"), "k.cu:14 n=100");
  EXPECT_EQ(place(ran, "mask", "synccheck", "sync"), "k.cu:20 n=100");
  EXPECT_THAT(ran.output, AllOf(HasSubstr("--sanitize"), Not(HasSubstr("tool-error"))));
}

TEST_F(Sanitize, SeesTheBuffersOfAnEntryUnpoisoned) {
  const Ran ran = sanitize("entry = { entry = 'launch<true>', memory = 'device' }");
  EXPECT_EQ(place(ran, "entry", "initcheck", "uninitialized"), "k.cu:14 n=100");
}

TEST_F(Sanitize, IsAnErrorIfTheToolIsMissingOrDoesNotAttach) {
  for (const char* program : {"no-such-sanitizer", "true"}) {
    environment_["SIL_SANITIZER"] = program;
    const Ran ran = sanitize(kernel_test("scale"));
    EXPECT_EQ(ran.code, 2) << ran.output;
    EXPECT_EQ(ran.verdict("scale"), "error tool-error");
  }
}

class ToolOptions : public Project {};

TEST_F(ToolOptions, AreRefusedWhereTheyCannotWork) {
  write("k.cu", kHiddenFaults);
  write("r.cpp", kScaleReference);
  write("sil.toml", kDefaults + kernel_test("scale") + kernel_test("staged"));
  const auto expect_refusal = [&](const char* program, const Words& arguments, const char* words) {
    const Ran ran = run(program, arguments);
    EXPECT_EQ(ran.code, 2);
    EXPECT_THAT(ran.output, HasSubstr(words));
  };
  expect_refusal("sil", {"--sanitize", "--target", "cpu"}, "--sanitize needs a GPU");
  expect_refusal("sil", {"--coverage", "c.info", "--target", "gpu"}, "on the CPU target");
  expect_refusal("sil", {"--coverage", "c.info", "--debug"}, "excludes");
  expect_refusal("sil", {"--debug"}, "--debug takes one test, but 2");
  expect_refusal("pil", {"--debug", "--board", "lab"}, "on this machine");
}

class Covering : public Project {
 protected:
  // The DA and BRDA records of a file.
  [[nodiscard]] Words records(const std::string& file) const {
    std::istringstream lines(os::read_file(path("c.info")));
    Words found;
    std::string current;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("SF:")) {
        current = line.substr(3);
        EXPECT_TRUE(current.starts_with(path().string())) << current;
      }
      if (current == path(file) && line.find("DA:") != std::string::npos) found.push_back(line);
    }
    return found;
  }
};

TEST_F(Covering, CountsDeviceCodeAloneOverAllTests) {
  write("inc/twice.cuh", R"(#define BOTH __host__ __device__
BOTH inline float twice(float x, int n) {
  if (n < 0)
    return 0;
  return 2 * x;
}
template <class T> __device__ T never(T x) {
  return x;
}
)");
  write("k.cu", R"(#include "inc/twice.cuh"
struct Guard { __device__ ~Guard() {} };
__global__ void scale(int n, const float* x, float* y) {
  __shared__ float tile[64];
  const Guard guard;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __syncthreads();
  if (i < n)
    y[i] = twice(x[i], n);
}
void launch(int n, const float* x, float* y) {
  if (n > 0) scale<<<1, 64>>>(n, x, y);
}
)");
  write("r.cpp", kScaleReference);
  write("sil.toml", kDefaults + kernel_test("scale", ", params = { n = [1, 100] }") +
                        "entry = { entry = 'launch', memory = 'device', params = { n = [10] } }");
  // The second time, the builds come from the cache.
  for (int time = 0; time < 2; ++time) {
    const Ran ran = run("sil", {"--coverage", "c.info"});
    ASSERT_EQ(ran.code, 0) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr("Coverage: 10 of 13 lines (76.9%), 3 of 4 branches (75.0%)"));
    EXPECT_EQ(records("inc/twice.cuh"),
              (Words{"DA:2,111", "DA:3,111", "BRDA:3,0,0,0", "BRDA:3,0,1,111", "DA:4,0", "DA:5,111",
                     "DA:7,0", "DA:8,0"}));
    EXPECT_THAT(records("k.cu"),
                IsSupersetOf({"DA:8,256", "BRDA:8,0,0,111", "BRDA:8,0,1,145", "DA:9,111"}));
    EXPECT_THAT(records("k.cu"), Not(Contains(HasSubstr("DA:12,"))));
  }
}

TEST_F(Covering, FollowsLoopsLabelsLambdasAndSteps) {
  write("k.cu", R"(__global__ void scale(int n, const float* x, float* y) {
  if (threadIdx.x + blockIdx.x > 0) return;
  const auto twice = [&](int i) {
    return 2 * x[i];
  };
  for (int i = 0; i < n; ++i)
    switch (i % 2) {
      case 0:
        y[i] = twice(i);
        break;
      default:
        do
          y[i] = twice(i);
        while (false);
    }
  if constexpr (sizeof(int) == 1)
    y[0] = 0;
})");
  write("r.cpp", kScaleReference);
  write("sil.toml", kDefaults + kernel_test("scale", ", params = { n = 5 }, steps = 2"));
  ASSERT_EQ(run("sil", {"--coverage", "c.info"}).verdict("scale"), "pass");
  EXPECT_THAT(records("k.cu"), IsSupersetOf({"DA:4,10", "DA:6,2", "BRDA:6,0,0,10", "DA:7,10",
                                             "DA:9,6", "DA:13,4", "DA:16,2"}));
  EXPECT_THAT(records("k.cu"), Not(Contains(HasSubstr("DA:17,"))));
}

TEST_F(Covering, KeepsWhatRanBeforeACrash) {
  write("k.cu", R"(__global__ void scale(int n, const float* x, float* y) {
  if (n == 7)
    __trap();
  if (threadIdx.x < n)
    y[threadIdx.x] = 2 * x[threadIdx.x];
})");
  write("r.cpp", kScaleReference);
  write("sil.toml", kDefaults + kernel_test("scale"));
  const Ran ran = run("sil", {"--coverage", "c.info"});
  EXPECT_EQ(ran.verdict("scale"), "fail cuda-error");
  EXPECT_THAT(records("k.cu"), IsSupersetOf({"DA:3,1", "DA:5,1"}));
}

class Debug : public OnEachTarget {
 protected:
  void SetUp() override {
    OnEachTarget::SetUp();
    if (!is_installed(on_gpu() ? "cuda-gdb" : "gdb")) GTEST_SKIP() << "there is no debugger";
    write("k.cu", R"(namespace demo {
template <int kFactor> __global__ void scale(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ volatile float staged[64];
  if (i < n) { staged[i] = x[i]; y[i] = kFactor * staged[i]; }
}
}
void fill(int n, const float* x, float* y) {
  demo::scale<3><<<1, 64>>>(n, x, y);
}
)");
    write("r.cpp", kScaleReference);
    write("sil.toml", kDefaults + std::string(R"(
kernel = { kernel = 'demo::scale<2>', grid = 1, block = 64, params = { n = [37, 50] }, timeout = '1s' }
entry = { entry = 'fill', memory = 'device', params = { n = [41] } })"));
  }

  void start(const std::string& test) {
    sil_.emplace(command("sil", {"run", "--debug", "--filter", test, "--target", GetParam(),
                                 "--json", "results.json"}),
                 std::map<int, int>{{STDIN_FILENO, input_.first.get()},
                                    {STDOUT_FILENO, output_.second.get()},
                                    {STDERR_FILENO, output_.second.get()}});
    output_.second = {};
  }

  void type(const std::string& commands) const { os::write_all(input_.second.get(), commands); }

  void read_until(const std::string& words) {
    for (char c = 0; !shown_.ends_with(words) && os::read_exactly(output_.first.get(), &c, 1);) {
      shown_ += c;
    }
  }

  Ran finish() {
    input_.second = {};
    read_until("no such words");
    return read_results(sil_->wait_for(1min).value_or(os::ExitStatus{-1}).code, shown_);
  }

  os::DescriptorPair input_ = os::make_pipe();
  os::DescriptorPair output_ = os::make_pipe();
  std::optional<os::Process> sil_;
  std::string shown_;
};

TEST_P(Debug, StopsInTheKernelAndNeverTimesOut) {
  start("kernel");
  type(
      "info line\nprint n\nshell sleep 2\ntbreak k.cu:5 if threadIdx.x == 5\ncontinue\nprint "
      "i\ncontinue\n");
  const Ran ran = finish();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, AllOf(HasSubstr("const int i = blockIdx.x"), HasSubstr("$1 = 37"),
                                HasSubstr("$2 = 5"), HasSubstr("exited normally")));
  EXPECT_EQ(ran.test("kernel")["cases"].size(), 1U);
}

TEST_P(Debug, StopsAtAnEntryAndLeavesCtrlCToTheDebugger) {
  start("entry");
  type("print n\n");
  read_until("$1 = 41");
  ::kill(-sil_->id(), SIGINT);
  read_until("Quit");
  type("tbreak -qualified fill\nrun\nprint n + 1\n");
  const Ran ran = finish();
  EXPECT_THAT(ran.output, HasSubstr("$2 = 42"));
  EXPECT_EQ(ran.code, 1) << ran.output;
  EXPECT_EQ(ran.verdict("entry"), "fail mismatch");
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_P(Debug, KeepsTheLinesOfCodeThatRunsOnlyAsPtx) {
  if (!is_installed("nvcc")) GTEST_SKIP() << "needs nvcc";
  environment_["SIL_CPU_FRONT_END"] = "";
  std::string source = os::read_file(path("k.cu"));
  write("k.cu", source.insert(source.find("  if (i < n)"), R"(asm volatile("membar.cta;"); )"));
  start("kernel");
  type("info line\ntbreak k.cu:5 if threadIdx.x == 5\ncontinue\nprint threadIdx.x\ncontinue\n");
  const Ran ran = finish();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, AllOf(HasSubstr("y[i] = kFactor"), HasSubstr("$1 = 5"),
                                HasSubstr("exited normally")));
}

TEST_P(Debug, IsAnErrorWithoutADebugger) {
  for (const char* program : {"no-such-debugger", "true"}) {
    environment_[on_gpu() ? "SIL_CUDA_GDB" : "SIL_GDB"] = program;
    const Ran ran = sil({"--debug", "--filter", "kernel"});
    EXPECT_EQ(ran.code, 2);
    EXPECT_THAT(ran.message("kernel", "tool-error"), HasSubstr("debugger"));
  }
}

SIL_ON_EACH_TARGET(Debug);

}  // namespace
}  // namespace sil::testing
