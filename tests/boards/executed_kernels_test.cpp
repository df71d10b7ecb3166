// The GPU worker and its checks, on kernels that nvcc has built.
#include "tests/boards/executed_kernels.h"

#include "tests/boards/fake_gpu.h"
#include "tests/support/locations.h"

namespace sil::testing {

using ::testing::HasSubstr;

const char* const kExecutedKernels = R"(
template <bool kWaits> __global__ void staged(int n, const float* x, float* y) {
  INDEX;
  __shared__ float tile[64];
  tile[threadIdx.x] = i < n ? x[i] : 0;
  if (kWaits) __syncthreads();
  if (i < n) y[i] = 2 * tile[threadIdx.x] + (tile[threadIdx.x % 32] - x[i - threadIdx.x / 32 * 32]);
}
__constant__ float factor = 2;
__global__ void by_constant(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = factor * x[i]; }
__global__ void writes_past(int n, const float* x, float* y) { INDEX; if (i <= n) y[i] = 2 * x[i % n]; }
__global__ void reads_past(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = 2 * x[i] + 0 * x[i + 1]; }
__global__ void skips(int n, const float* x, float* y) { INDEX; if (i < n - 1) y[i] = 2 * x[i]; }
__global__ void wrong(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = 2.001f * x[i]; }
__global__ void traps(int, const float*, float*) { __trap(); })";

const char* const kExecutedTests = R"(scale = { kernel = 'scale' }
staged = { kernel = 'staged<true>' }
racy = { kernel = 'staged<false>' }
by_constant = { kernel = 'by_constant' }
writes_past = { kernel = 'writes_past' }
reads_past = { kernel = 'reads_past' }
skips = { kernel = 'skips' }
wrong = { kernel = 'wrong' }
traps = { kernel = 'traps' })";

Variables executor_variables(const std::filesystem::path& folder) {
  // Only for a GPU that is newer than the toolkit is a kernel built with its PTX.
  return {{"FAKE_CUDA_EXECUTOR", installation() / "test-bin/fake-executor"},
          {"FAKE_CUDA_FOLDER", folder},
          {"FAKE_CUDA_CAPABILITY", "990"}};
}

void expect_verdicts_of_executed_kernels(const Ran& ran) {
  for (const char* right : {"scale", "staged", "by_constant"})
    EXPECT_EQ(ran.verdict(right), "pass") << right << '\n' << ran.output;
  // In their natural order, its warps give the right result.
  EXPECT_EQ(ran.verdict("racy"), "fail race") << ran.output;
  EXPECT_THAT(ran.message("writes_past", "out-of-bounds"), HasSubstr("wrote y["));
  EXPECT_THAT(ran.verdict("reads_past"), HasSubstr("out-of-bounds"));
  EXPECT_EQ(ran.verdict("skips"), "fail unwritten");
  EXPECT_EQ(ran.verdict("wrong"), "fail mismatch");
  EXPECT_EQ(ran.verdict("traps"), "fail cuda-error");
}

namespace {

class ExecutedKernels : public FakeGpu {
 protected:
  void SetUp() override {
    SIL_NEEDS(os::find_program("nvcc"), "nvcc");
    environment_.erase("SIL_NVCC");
    environment_.erase("CUDA_HOME");
    environment_.merge(executor_variables(path()));
  }
};

TEST_F(ExecutedKernels, GetTheVerdictsOfAGpu) {
  write_scale_suite(kExecutedTests);
  write("k.cu", kScaleKernel + std::string(kExecutedKernels));
  const Ran ran = sil();
  EXPECT_EQ(ran.results["target"]["kind"], "gpu");
  expect_verdicts_of_executed_kernels(ran);
}

TEST_F(ExecutedKernels, AreLaunchedByAnEntry) {
  write_scale_suite();
  write("k.cu", kScaleKernel + std::string(kExecutedKernels) + R"(
template <bool kWaits> void entry(int n, const float* x, float* y) {
  staged<kWaits><<<(n + 63) / 64, 64>>>(n, x, y);
})");
  write("sil.toml", kScaleDefaults + ("flags = ['-cudart=none', '-Xfatbin=-compress=false', '-L" +
                                      (installation() / "test-bin/fake-driver").string() +
                                      "']\nlibraries = ['cuda']\nmemory = 'device'\n[tests]\n"
                                      "right.entry = 'entry<true>'\nracy.entry = 'entry<false>'"));
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("racy"), "fail race");
}

}  // namespace
}  // namespace sil::testing
