// `sil exec`: whole programs under the checks.
#include "common/os/cuda_folders.h"
#include "common/os/cuda_programs.h"
#include "tests/project/project.h"

namespace sil::testing {
namespace {
using ::testing::HasSubstr;

// Its first argument says what it does.
constexpr const char* kProgram = R"(#include <cstdio>
#include <cstdlib>
#include <string>
__global__ void mirror(int* y, bool waits) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (waits) __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x % 32];
}
static int calls = 0;
int main(int count, char** words) {
  const std::string deed = words[1];
  int *y, last = -1;
  cudaMalloc(&y, (deed == "overruns" ? 63 : 64) * sizeof(int));
  mirror<<<1, 64>>>(y, deed != "races");
  cudaMemcpy(&last, y + 62, sizeof last, cudaMemcpyDeviceToHost);
  printf("call %d of %d words: %s, factor %d\n", ++calls, count, words[count - 1], FACTOR);
  if (deed == "talks") for (int i = 0; i < 20000; ++i) printf("line %d\n", i);
  if (deed == "reads") return fopen("beside.txt", "r") == nullptr;
  if (deed == "exits") exit(atoi(words[2]));
  if (last != 30 || calls != 1) return 1;
})";

class Programs : public OnEachTarget {
 protected:
  [[nodiscard]] Ran exec(Words options, const Words& arguments) const {
    options.insert(options.begin(), {"exec", "--target", GetParam(), "--json", "results.json"});
    options.emplace_back("--");
    options.insert(options.end(), arguments.begin(), arguments.end());
    const os::Finished ended = os::run(command("sil", options), std::chrono::minutes(5));
    return read_results(ended.status.code, ended.output);
  }

  [[nodiscard]] Ran program(const Words& arguments) const {
    if (!std::filesystem::exists(path("main.cu"))) write("main.cu", kProgram);
    return exec({"-D", "FACTOR=3", "main.cu"}, arguments);
  }

  void use_nvcc() { environment_["SIL_CPU_FRONT_END"] = ""; }
};

TEST_P(Programs, GetTheirArgumentsAndAFreshProcessAndShowTheirOutputOnce) {
  const Ran ran = program({"passes", "", "--json 'x'"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  const std::string line = "\ncall 1 of 4 words: --json 'x', factor 3\n";
  EXPECT_THAT(ran.output, HasSubstr(line));
  EXPECT_EQ(ran.output.find(line), ran.output.rfind(line));
  EXPECT_THAT(program({"talks"}).output, HasSubstr("\nline 19999\n"));
  write("beside.txt", "");
  EXPECT_EQ(program({"reads"}).code, 0);
}

TEST_P(Programs, FailByTheirStatusOrByAFinding) {
  EXPECT_EQ(program({"exits", "0"}).code, 0);
  const Ran failed = program({"exits", "3"});
  EXPECT_EQ(failed.code, 1);
  EXPECT_EQ(failed.message("main", "mismatch"), "exit_status is 3, not 0");
  EXPECT_THAT(failed.output, HasSubstr("main.cu -- exits 3\n"));
  EXPECT_THAT(program({"races"}).verdict("main"), HasSubstr("race"));
  EXPECT_THAT(program({"overruns"}).verdict("main"), HasSubstr("out-of-bounds"));
}

TEST_P(Programs, WithoutAMainAreAMistake) {
  write("k.cu", kScaleKernel);
  const Ran ran = exec({"k.cu"}, {});
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.output, HasSubstr("`main"));
}

TEST_P(Programs, MayBeGoogleTests) {
  if (!std::filesystem::exists("/usr/include/gtest/gtest.h")) GTEST_SKIP() << "needs GoogleTest";
  write("k.cu", R"(__global__ void set(int* y) { y[threadIdx.x] = 1; }
void fill(int threads) { int* y; cudaMalloc(&y, 32 * sizeof(int)); set<<<1, threads>>>(y); cudaFree(y); })");
  write("fill_test.cc", R"(#include <gtest/gtest.h>
void fill(int threads);
TEST(Fill, Fits) { fill(32); }
TEST(Fill, Overruns) { fill(33); })");
  const Words options = {"fill_test.cc", "k.cu", "-l", "gtest_main", "-l", "gtest"};
  const Ran fits = exec(options, {"--gtest_filter=*Fits"});
  EXPECT_EQ(fits.code, 0) << fits.output;
  EXPECT_THAT(fits.output, HasSubstr("[  PASSED  ] 1 test."));
  EXPECT_THAT(exec(options, {}).verdict("fill_test"), HasSubstr("out-of-bounds"));
}

TEST_P(Programs, MayWaitForACallbackByTheirOwnMeans) {
  write("main.cu", R"(#include <future>
__global__ void set(int* y) { *y = 7; }
int main() {
  int* y;
  cudaMallocManaged(&y, sizeof *y);
  std::promise<void> done;
  set<<<1, 1>>>(y);
  cudaLaunchHostFunc(0, [](void* given) { ((std::promise<void>*)given)->set_value(); }, &done);
  done.get_future().wait();
  cudaDeviceSynchronize();
  return *y != 7;
})");
  const Ran ran = exec({"main.cu", "--timeout", "20s"}, {});
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(Programs, ATimingLoopGivesWhatEachLaunchWould) {
  if (!os::find_in_path_or_toolkit("nvcc")) GTEST_SKIP() << "needs nvcc";
  use_nvcc();
  write("main.cu", R"(#include <cstdio>
__global__ void spin(const int* x, int* y, int* count) {
  int sum = *x;
  for (int i = 0; i < 20000; ++i) sum = sum * 3 % 1000003 + 1;
  y[threadIdx.x] = sum - sum / 2 * 2 + 2 * *x;
  if (count != nullptr && threadIdx.x == 0) ++*count;
  if (*x == 9 && threadIdx.x == 0) printf("nine\n");
}
int main() {
  int *x, *y, *count;
  cudaMallocManaged(&x, 4), cudaMallocManaged(&y, 128), cudaMallocManaged(&count, 4);
  *count = 0;
  for (const int value : {1, 2, 1, 9}) {
    *x = value;
    for (int i = 0; i < 4; ++i) spin<<<1, 32>>>(x, y, nullptr);
    cudaDeviceSynchronize();
    if (y[31] / 2 != value) return 1;
  }
  *x = 0;
  for (int i = 0; i < 5; ++i) spin<<<1, 32>>>(x, y, count);
  cudaDeviceSynchronize();
  return *count != 5;
})");
  const Ran ran = exec({"main.cu"}, {});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("nine\nnine\nnine\nnine\n"));
}

TEST_P(Programs, MayCompileAndLoadTheirKernelsAsTheyRun) {
  if (!os::find_in_path_or_toolkit("nvcc") ||
      os::library_in(os::CudaFolders::of_this_machine().libraries(), "libnvrtc.so").empty())
    GTEST_SKIP() << "needs nvcc and NVRTC";
  use_nvcc();
  write("main.cpp", R"x(#include <cuda.h>
#include <nvrtc.h>
#include <cstdlib>
#include <string>
int main(int, char** words) {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__constant__ int base;\n"
    "extern \"C\" __global__ void add(int* y) { y[threadIdx.x] += base; }", "add.cu", 0, 0, 0);
  size_t bytes;
  if (nvrtcCompileProgram(program, 0, 0) || nvrtcGetPTXSize(program, &bytes)) return 2;
  std::string ptx(bytes, 0);
  nvrtcGetPTX(program, &ptx[0]);
  CUcontext context; CUmodule module; CUfunction add; CUdeviceptr y, base;
  int value = 5;
  void* arguments[] = {&y};
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
      cuModuleLoadData(&module, ptx.c_str()) ||
      cuModuleGetFunction(&add, module, "none") != CUDA_ERROR_NOT_FOUND ||
      cuModuleGetFunction(&add, module, "add") || cuModuleGetGlobal(&base, 0, module, "base") ||
      cuMemcpyHtoD(base, &value, 4) || cuMemAlloc(&y, 32 * 4) || cuMemsetD32(y, 0x10203, 32) ||
      cuLaunchKernel(add, 1, 1, 1, atoi(words[1]), 1, 1, 0, 0, arguments, 0) ||
      cuMemcpyDtoH(&value, y + 31 * 4, 4) || cuMemFree(y) || cuModuleUnload(module))
    return 3;
  return value != 0x10208;
})x");
  const Words options = {"main.cpp", "-l", "cuda", "-l", "nvrtc"};
  const Ran ran = exec(options, {"32"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  // A GPU guards only what the runtime has allocated.
  if (on_gpu()) return;
  EXPECT_THAT(exec(options, {"33"}).message("main", "out-of-bounds"), HasSubstr("add.cu:2"));
}

SIL_ON_EACH_TARGET(Programs);

}  // namespace
}  // namespace sil::testing
