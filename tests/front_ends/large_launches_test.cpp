// The shortcuts that make a large launch fast must not change what is found.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/base/parallel.h"
#include "common/os/cuda_programs.h"
#include "tests/project/project.h"

namespace sil::testing {
namespace {
using ::testing::AllOf;
using ::testing::HasSubstr;

// Each is to leave 2 x in y. The faults lie far from the first threads.
constexpr const char* kStrides = R"(
#define KERNEL(name) __global__ void name(int n, const float* x, float* y)
#define INDEX const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return
KERNEL(right) { INDEX; y[i] = x[i]; if (i % 1000 == 7) __threadfence(); y[i] += x[i]; }
KERNEL(right_mirrored) { INDEX; y[n - 1 - i] = 2 * x[n - 1 - i]; }
KERNEL(reads_neighbour) { INDEX; y[i] = 2 * x[i]; if (i == 3000) y[i] += 0 * y[i + n % 2]; }
KERNEL(writes_far_back) { INDEX; y[i] = 2 * x[i]; if (i == 3000) y[700] = 1; }
KERNEL(two_strides) { INDEX; y[i] = 2 * x[i]; if (i >= 2048) y[i - 256 * (n % 2)] = x[i]; }
KERNEL(reads_beyond) { INDEX; y[i] = 2 * x[i] + 0 * x[i + 1]; }
KERNEL(reads_before) { INDEX; y[i] = 2 * x[i] + 0 * x[i - 1]; }
KERNEL(writes_beyond) { INDEX; y[i + 1] = 2 * x[i]; }
KERNEL(skips_one) { INDEX; if (i != 3000) y[i] = 2 * x[i]; }
KERNEL(reads_unwritten) { INDEX; y[i] = 2 * x[i] + (i >= 2048 && i < 2304 ? y[i] : 0); }
KERNEL(reads_stale) { INDEX; y[i] = x[i]; if (i >= 2048 && i < 2304) y[i] = 2 * __ldg(y + i * (n % 2)); }
)";

// Slow enough for the later blocks to be split among the cores.
constexpr const char* kSlow = R"(#include <cstdio>
enum Twist { none, races, overruns, counts, prints, agrees };
__device__ int count;
template <Twist kTwist> __global__ void slow(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ float tile[64];
  float sum = 0;
  for (int round = 0; round < 64; ++round) {
    tile[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum = k == threadIdx.x ? tile[k] : fminf(sum, tile[k] + 1e9f);
    __syncthreads();
  }
  if (i < n) y[i] = 2 * sum;
  if (kTwist == races && i == n - 200) y[n / 3] = 1;
  if (kTwist == overruns && i == n / 2) y[n] = 1;
  if (kTwist == counts && i > n / 2) atomicAdd(&count, 1);
  if (kTwist == prints && i == n / 2) y[i] += printf("only once %d\n", 1);
  if (kTwist == agrees && i > n / 4 && i < n - 200) count = 1;
})";

class LargeLaunches : public Project {
 protected:
  void SetUp() override {
    if (!os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs nvcc";
    environment_["SIL_CPU_FRONT_END"] = "ptx";
  }

  // Each is a test of its name.
  void write_suite(const std::string& source, const Words& kernels, unsigned n) const {
    write("k.cu", source);
    write("r.cpp", kScaleReference);
    std::string suite = fmt::format(R"x([defaults]
source = 'k.cu'
args = ['int n', 'in float x[n]', 'out float y[n]']
reference = 'r.cpp:scale'
grid = 'ceil_div(n, 64)'
block = 64
params = {{ n = {} }}
inputs = {{ x = 'uniform(1, 2)' }}
[tests]
)x",
                                    n);
    for (const std::string& kernel : kernels)
      suite += fmt::format("{}.kernel = '{}{}'\n", kernel, source == kSlow ? "slow<" : "",
                           source == kSlow ? kernel + ">" : kernel);
    write("sil.toml", suite);
  }
};

TEST_F(LargeLaunches, FaultsAreFoundAmongThreadsThatTakeOneElementEach) {
  write_suite(kStrides,
              {"right", "right_mirrored", "reads_neighbour", "writes_far_back", "two_strides",
               "reads_beyond", "reads_before", "writes_beyond", "skips_one", "reads_unwritten",
               "reads_stale"},
              5001);
  const Ran ran = run("sil", {"--target", "cpu"});
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("right_mirrored"), "pass");
  EXPECT_THAT(ran.message("reads_neighbour", "race"),
              AllOf(HasSubstr("thread (56, 0, 0) of block (46, 0, 0) read y[3001]"),
                    HasSubstr("thread (57, 0, 0) of block (46, 0, 0) wrote it")));
  EXPECT_THAT(ran.message("writes_far_back", "race"),
              HasSubstr("thread (60, 0, 0) of block (10, 0, 0) wrote y[700]"));
  EXPECT_THAT(ran.message("two_strides", "race"), HasSubstr("y[1792]"));
  EXPECT_THAT(ran.message("reads_beyond", "out-of-bounds"),
              AllOf(HasSubstr("read x[5001]"), HasSubstr("thread (8, 0, 0) of block (78, 0, 0)")));
  EXPECT_THAT(ran.message("reads_before", "out-of-bounds"), HasSubstr("read x[-1]"));
  EXPECT_THAT(ran.message("writes_beyond", "out-of-bounds"), HasSubstr("wrote y[5001]"));
  EXPECT_THAT(ran.message("skips_one", "unwritten"), HasSubstr("y[3000]"));
  EXPECT_THAT(ran.message("reads_unwritten", "uninitialized"), HasSubstr("read y[2048]"));
  EXPECT_THAT(ran.message("reads_stale", "race"), HasSubstr("never writes"));
}

TEST_F(LargeLaunches, AllCoresFindWhatOneDoes) {
  if (core_count() < 2) GTEST_SKIP() << "needs two cores";
  const Words kernels = {"none", "races", "overruns", "counts", "prints", "agrees"};
  write_suite(kSlow, kernels, 4001);
  const Ran on_all = run("sil", {"--target", "cpu"});
  os::Command pinned = command("sil", {"run", "--target", "cpu", "--json", "results.json"});
  pinned.arguments.insert(pinned.arguments.begin(),
                          {"taskset", "--cpu-list", std::to_string(::sched_getcpu())});
  const Ran on_one = read_results(os::run(pinned, std::chrono::minutes(5)).status.code);
  for (const std::string& kernel : kernels) {
    EXPECT_EQ(on_all.test(kernel)["findings"], on_one.test(kernel)["findings"]) << kernel;
    EXPECT_EQ(on_all.test(kernel)["cases"][0]["printed"],
              on_one.test(kernel)["cases"][0]["printed"]);
  }
  for (const char* right : {"none", "counts", "agrees"})
    EXPECT_EQ(on_all.verdict(right), "pass") << on_all.output;
  EXPECT_THAT(on_all.message("races", "race"), HasSubstr("y[1333]"));
  EXPECT_THAT(on_all.message("overruns", "out-of-bounds"), HasSubstr("wrote y[4001]"));
  EXPECT_EQ(on_all.test("prints")["cases"][0]["printed"], "only once 1\n");
}

}  // namespace
}  // namespace sil::testing
