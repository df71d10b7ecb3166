// How the user's code is built and called. Literal values check the glue, which a reference shares.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Calling : public OnEachTarget {};

TEST_P(Calling, EveryTypeArrivesAsAValueAndInAnArray) {
  write("k.cu", R"(#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdint>
template <class T> __global__ void swap_in(char pad, T v, const T* x, T* y) { y[0] = v; y[1] = x[0]; })");
  const std::vector<std::array<std::string, 4>> types = {
      {"bool", "bool", "true", "0"},
      {"char", "char", "100", "7"},
      {"uint8_t", "uint8_t", "255", "1"},
      {"short", "short", "-32768", "5"},
      {"unsigned int", "unsigned", "4294967295", "9"},
      {"long long", "long long", "-9007199254740993", "9223372036854775807"},
      {"size_t", "size_t", "9007199254740993", "3"},
      {"half", "__half", "0.333251953125", "-65504"},
      {"bfloat16", "__nv_bfloat16", "3.140625", "-0.5"},
      {"float", "float", "0.1", "-inf"},
      {"double", "double", "0.1", "1e-310"},
      {"uchar4", "uchar4", "[1, 2, 3, 4]", "[5, 6, 7, 8]"},
      {"float3", "float3", "[1, 2, 3]", "[4, 5, 6]"},
      {"cuDoubleComplex", "cuDoubleComplex", "[1.5, -2]", "[3, 4]"}};
  std::string suite =
      "[defaults]\nsource = 'k.cu'\ngrid = 1\nblock = 1\ntolerance = { y = 'exact' }\n";
  for (const auto& [type, in_cpp, value, element] : types) {
    const std::string literal = value == "true" ? "1" : value;
    for (const std::string& part :
         Words{"[tests.'", type, "']\nkernel = 'swap_in<", in_cpp, ">'\nargs = ['char pad', '",
               type, " v', 'in ", type, " x[1]', 'out ", type,
               " y[2]']\nparams = { pad = 1, v = ", value, " }\ninputs = { x = [", element,
               "] }\nexpected = { y = [", literal, ", ", element, "] }\n"}) {
      suite += part;
    }
  }
  write("sil.toml", suite);
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.results["tests"].size(), types.size());
}

TEST_P(Calling, AnEntryGetsItsMemoryAndReturnsAValueBetweenInitAndTerminate) {
  write("e.cu", R"(
static int* total;
void open_it() { cudaMalloc(&total, 4); cudaMemset(total, 0, 4); }
void close_it() { cudaFree(total); total = nullptr; }
static __global__ void add(const int* x, int* doubled, int* sum) {
  doubled[threadIdx.x] = 2 * x[threadIdx.x];
  atomicAdd(sum, x[threadIdx.x]);
}
extern "C" __declspec(dllexport) long long sum(int n, const int* x, int* doubled, int& count) {
  add<< <1, n>> >(x, doubled, total);
  int result;
  cudaMemcpy(&result, total, 4, cudaMemcpyDeviceToHost);
  count = n;
  return result;
}
int elsewhere();
int main() { return elsewhere(); })");
  write("sil.toml", R"([defaults]
source = "e.cu"
entry = "sum"
init = "open_it"
terminate = "close_it"
args = ["int n", "in int x[n]", "out int doubled[n]", "out int count[1]"]
memory = { x = "device", doubled = "device" }
returns = "long long total"
params = { n = 3 }
inputs = { x = [1, 2, 4] }
[tests.right]
expected = { doubled = [2, 4, 8], count = [3], total = 7 }
[tests.wrong]
expected = { doubled = [2, 4, 8], count = [3], total = 8 })");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_EQ(ran.message("wrong", "mismatch"), "total is 7, not 8");
  EXPECT_EQ(ran.code, 1);
}

TEST_P(Calling, SourcesOfThreeLanguagesAreLinkedAndDefinesReachTheReference) {
  write("a.cu", "#include \"lib.h\"\nint helper() { return from_c() * FACTOR; }");
  write("b.cpp", "#include \"lib.h\"\nvoid get(int* y) { *y = helper(); }");
  write("c.c",
        "int from_c(void) { int new = 7; return new; }\nvoid set(int* y) { *y = FACTOR * 7; }");
  write("inc/lib.h", "extern \"C\" int from_c();\nint helper();\n");
  write("sil.toml", R"([defaults]
source = ["a.cu", "b.cpp", "c.c"]
include = ["inc"]
args = ["out int y[1]"]
defines = { FACTOR = [2, 3] }
reference = "c.c:set"
[tests.cpp]
entry = "get"
[tests.c]
entry = "set"
defines = { FACTOR = 5 }
reference = "c.c:set"
)");
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.test("cpp")["cases"][1]["outputs"][0]["worst"]["got"], 21);
}

TEST_P(Calling, AMistakeStaysWithItsTest) {
  write("k.cu", kScaleKernel);
  write("r.cpp", kScaleReference);
  write("broken.cu", "\n__global__ void scale(int n, const float* x, float* y) { oops }");
  write("sil.toml", kScaleDefaults + std::string(R"([tests.good]
kernel = "scale"
[tests.misspelt]
kernel = "scael"
[tests.wrong_type]
kernel = "scale"
args = ["int n", "in double x[n]", "out float y[n]"]
[tests.writes_const]
kernel = "scale"
args = ["int n", "inout float x[n]", "out float y[n]"]
[tests.broken]
kernel = "scale"
source = "broken.cu"
[tests.no_reference]
kernel = "scale"
reference = "r.cpp:other")"));
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 2);
  EXPECT_EQ(ran.verdict("good"), "pass");
  EXPECT_THAT(ran.message("misspelt", "build-error"),
              AllOf(HasSubstr("sil.toml:12"), HasSubstr("scael")));
  EXPECT_THAT(ran.message("wrong_type", "build-error"),
              AllOf(HasSubstr("sil.toml:15"), HasSubstr("(int n, in double x[n], out float y[n])"),
                    HasSubstr("void scale(int, const float*, float*)")));
  EXPECT_EQ(ran.verdict("writes_const"), "error build-error");
  EXPECT_THAT(ran.message("broken", "build-error"), ::testing::ContainsRegex("broken\\.cu[:(]2"));
  EXPECT_THAT(ran.message("no_reference", "build-error"), HasSubstr("the reference other"));
}

TEST_P(Calling, AnEditedHeaderIsBuiltAgain) {
  write("k.cu", "#include \"two.h\"\n__global__ void k(int* y) { *y = TWO; }");
  write("two.h", "#define TWO 2");
  write("sil.toml",
        "[tests.k]\nsource = 'k.cu'\nkernel = 'k'\ngrid = 1\nblock = 1\n"
        "args = ['out int y[1]']\nexpected = { y = [2] }");
  EXPECT_EQ(sil().code, 0);
  write("two.h", "#define TWO 3");
  EXPECT_EQ(sil().verdict("k"), "fail mismatch");
}

TEST_P(Calling, ACrashAFaultOrAHangFailsOneTestAndTheRunGoesOn) {
  write("k.cu", kScaleKernel + std::string(R"(#include <cstdlib>
#include <stdexcept>
__global__ void wild(int n, const float* x, float* y) { *(float*)(size_t)(8 * n) = x[0]; }
__global__ void spin(int n, const float* x, float* y) { while (*(volatile const float*)x < 1e30f) {} }
__global__ void talk(int n, const float* x, float* y) { INDEX; if (i == 0) printf("n is %d\n", n); if (i < n) y[i] = 1; }
void leave(int, const float*, float*) { puts("goodbye"); exit(0); }
void raise_it(int, const float*, float*) { throw std::runtime_error("no luck"); }
void swallow(int n, const float* x, float* y) {
  scale<<<1, 4096>>>(n, x, y);
  cudaGetLastError();
  for (int i = 0; i < n; ++i) y[i] = 2 * x[i];
}
void check_and_leave(int n, const float* x, float* y) {
  scale<<<0, 1>>>(n, x, y);
  if (cudaPeekAtLastError() != cudaSuccess) exit(1);
}
void recover(int n, const float* x, float* y) {
  void* huge;
  if (cudaMalloc(&huge, size_t(1) << 45) == cudaSuccess) cudaFree(huge);
  cudaDeviceReset();
  for (int i = 0; i < n; ++i) y[i] = 2 * x[i];
})"));
  write("r.cpp", kScaleReference);
  write("sil.toml", kScaleDefaults + std::string(R"([tests]
wild = { kernel = "wild" }
spin = { kernel = "spin", timeout = "300ms" }
talk = { kernel = "talk" }
refused = { kernel = "scale", block = 2048 }
leave = { entry = "leave" }
raise_it = { entry = "raise_it" }
swallow = { entry = "swallow" }
check_and_leave = { entry = "check_and_leave" }
recover = { entry = "recover" }
good = { kernel = "scale" })"));
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 1);
  EXPECT_EQ(ran.test("wild")["verdict"], "fail");
  EXPECT_EQ(ran.verdict("spin"), "fail timeout");
  EXPECT_EQ(ran.test("talk")["cases"][0]["printed"], "n is 1\n");
  EXPECT_EQ(ran.verdict("refused"), "fail cuda-error");
  EXPECT_THAT(ran.message("leave", "crash"), HasSubstr("exit(0)"));
  EXPECT_EQ(ran.verdict("raise_it"), "fail crash");
  EXPECT_THAT(ran.output, AllOf(HasSubstr("goodbye"), HasSubstr("no luck")));
  EXPECT_EQ(ran.verdict("swallow"), "fail cuda-error");
  EXPECT_EQ(ran.verdict("check_and_leave"), "fail cuda-error");
  EXPECT_EQ(ran.verdict("recover"), "pass");
  EXPECT_EQ(ran.verdict("good"), "pass");
  EXPECT_THAT(processes(), ::testing::IsEmpty());
}

TEST_P(Calling, EmptyArraysAndLargeOnesGetThrough) {
  write("k.cu", kScaleKernel);
  write("r.cpp", kScaleReference);
  write("sil.toml", kScaleDefaults + std::string(R"toml([tests.sizes]
kernel = "scale"
grid = "max(1, ceil_div(n, 64))"
params = { n = [0, 3000001] })toml"));
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("sizes"), "pass") << ran.output;
  EXPECT_EQ(ran.test("sizes")["cases"][1]["verdict"], "pass");
}

SIL_ON_EACH_TARGET(Calling);

}  // namespace
}  // namespace sil::testing
