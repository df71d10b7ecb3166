#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/project/project.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Init : public Project {
 protected:
  [[nodiscard]] os::Finished init(Words arguments) const {
    arguments.insert(arguments.begin(), "init");
    return os::run(command("sil", arguments), 1min);
  }

  // The suite for this text in k.cu.
  [[nodiscard]] std::string suite_for(const std::string& source) const {
    write("k.cu", source);
    const os::Finished made = init({"k.cu"});
    EXPECT_EQ(made.status.code, 0) << made.output;
    return os::read_file(path("sil.toml"));
  }

  void fill_in(const std::string& file, const std::string& test, const std::string& body) const {
    write(file,
          boost::replace_first_copy(
              os::read_file(path(file)),
              fmt::format(R"(throw std::logic_error("fill in {} in {}");)", test, file), body));
  }

  [[nodiscard]] Ran run_on_cpu() const { return run("sil", {"--target", "cpu"}); }

  // The skeleton throws only once the code has been built, and `args` has been found to fit.
  void expect_only_skeletons_to_fail(std::size_t count) const {
    const Ran ran = run_on_cpu();
    EXPECT_EQ(ran.code, 2);
    ASSERT_EQ(ran.results["tests"].size(), count) << ran.output;
    for (const Json& test : ran.results["tests"])
      EXPECT_THAT(ran.message(test["name"], "reference-error"), HasSubstr("fill in"));
  }
};

TEST_F(Init, GivesATestThatFailsUntilItsReferenceIsFilledIn) {
  EXPECT_THAT(suite_for(kScaleKernel),
              AllOf(HasSubstr("\"int n\",\n"), HasSubstr("\"in float x[n]\",\n"),
                    HasSubstr("\"out float y[n]\",\n"), ContainsRegex("block += 256 +# guess")));
  expect_only_skeletons_to_fail(1);
  fill_in("k_reference.cpp", "scale", "for (int i = 0; i < n; ++i) y[i] = 2 * x[i];");
  EXPECT_EQ(run_on_cpu().verdict("scale"), "pass");
}

TEST_F(Init, ReadsSignaturesThroughMacrosAliasesHeadersAndTemplates) {
  write("types.h", R"(#pragma once
#include <cuda_runtime.h>
#include <cstdint>
#define KERNEL extern "C" __global__ void
#ifdef NEVER
typedef float real;
#else
typedef double real;
#endif
constexpr int kTaps = 2 + 1;
enum Mode { kAdd, kSubtract };
struct Lens { float k[kTaps], f; };
typedef struct { Lens lens; unsigned long long id; } Camera;
using Pixels = const uchar4*;
)");
  const std::string suite = suite_for(R"(#include "types.h"
__constant__ float taps[kTaps];
// __global__ void commented(float* y) {}
KERNEL __launch_bounds__(128) fir(const real* __restrict__ x, real* const y, size_t count, Mode mode) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += taps[mode % kTaps] * x[i];
}
namespace vision { namespace {
static __global__ void shade(Camera cam, Pixels in, float2* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x].x = out[y * width + x].y = cam.lens.f * in[y * width + x].x;
}
}
template <typename T, int kBlock>
__global__ void total(const T* x, T* sum, unsigned n) {
  const unsigned i = blockIdx.x * kBlock + threadIdx.x;
  if (i < n) atomicAdd(sum, x[i]);
}
}
float launch(const float* x, float* sum, int n, cudaStream_t stream = nullptr) {
  vision::total<float, 256><<<(n + 255) / 256, 256, 0, stream>>>(x, sum, n);
  return 0;
}
int main() { return launch(nullptr, nullptr, 0); }
)");
  for (const char* part :
       {R"("in double x[count]")", R"("inout double y[count]")", R"("Mode mode")",
        R"("in float taps[3]")", "block     = 128", R"(Lens = ["float k[3]", "float f"])",
        R"(Camera = ["Lens lens", "unsigned long long id"])", R"("in uchar4 in[height][width]")",
        R"("out float2 out[height][width]")", R"("vision::total<float, 256>")",
        R"("inout float sum[1]")", "sum = \"const(0)\"", R"(entry     = "launch")",
        R"(memory    = "device")", R"("cudaStream_t stream")", R"("float returned")"}) {
    EXPECT_THAT(suite, HasSubstr(part));
  }
  expect_only_skeletons_to_fail(4);
}

TEST_F(Init, SaysWhatItLeavesOutAndReplacesNoFile) {
  write("k.cu", std::string(kScaleKernel) + "__global__ void rows(float** y) { y[0][0] = 1; }");
  write("sil.toml", "mine");
  EXPECT_THAT(init({"k.cu"}).output, AllOf(HasSubstr("Left out rows: y is a pointer to pointers"),
                                           HasSubstr("Wrote k.sil.toml: scale")));
  write("k_reference.cpp", "my work");
  fs::remove(path("k.sil.toml"));
  const os::Finished again = init({"k.cu"});
  EXPECT_EQ(again.status.code, 2);
  EXPECT_THAT(again.output, HasSubstr("k_reference.cpp exists"));
  EXPECT_EQ(os::read_file(path("sil.toml")) + os::read_file(path("k_reference.cpp")),
            "minemy work");
  EXPECT_FALSE(fs::exists(path("k.sil.toml")));

  write("none.cu", "int f(int x) { return x; }");
  EXPECT_THAT(init({"none.cu"}).output, HasSubstr("found no kernel"));
  EXPECT_THAT(init({"missing.cu"}).output, HasSubstr("no such file"));
}

TEST_F(Init, KeepsIncludesAndDefinesAndWritesPathsFromItsFolder) {
  write("my \"src\"/include/t.h", "typedef REAL real;");
  write("src/k.cu", "#include <t.h>\n__global__ void one(real* y) { *y = 1; }");
  ASSERT_EQ(
      init({"src/k.cu", "-I", "my \"src\"/include", "-DREAL=double", "--out", "tests"}).status.code,
      0);
  EXPECT_THAT(os::read_file(path("tests/sil.toml")),
              AllOf(HasSubstr("\"../src/k.cu\""), HasSubstr("\"out double y[1]\"")));
  expect_only_skeletons_to_fail(1);
}

TEST_F(Init, DoesNotTakeHandWrittenCodeForGenerated) {
  EXPECT_THAT(suite_for(kScaleKernel + std::string(R"(void f_initialize() {} void f_terminate() {}
void f(int n, const float* x, float* y) { scale<<<1, n>>>(n, x, y); })")),
              AllOf(HasSubstr("[tests.scale]"), HasSubstr("\"f_initialize\""),
                    Not(HasSubstr("column-major"))));
}

TEST_F(Init, StartsFromAProjectsFolderAndUsesItsReferences) {
  write("project/README.md", "");
  write("project/include/lib/tiles.h",
        "constexpr int kTile = 8;\ninline int tiles(int n) { return (n + kTile - 1) / kTile; }");
  write("project/src/flip.cu", R"(#include "lib/tiles.h"
__global__ void flip(const float* d_in, float* d_out, int total, int w) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < total) d_out[i] = d_in[i / w * w + w - 1 - i % w];
}
int main(int argc, char**) {
  const int w = 12, h = 9;
  float *a, *b;
  cudaMalloc(&a, w * h * sizeof(float));
  cudaMalloc(&b, w * h * sizeof(float));
  flip<<<tiles(w * h), kTile>>>(a, b, w * h, w);
})");
  write("project/src/flip_gold.cpp", R"(void flipGold(float* out, const float* in, int w, int h) {
  for (int i = 0; i < w * h; ++i) out[i] = in[i / w * w + w - 1 - i % w];
})");
  write("project/src/broken.cu", "#error no platform\n");
  write("project/build/copy.cu", kScaleKernel);
  write("project/third_party/theirs.cu", kScaleKernel);
  const os::Finished made = init({"project"});
  EXPECT_THAT(made.output, AllOf(ContainsRegex("Left out .*broken.cu.*no platform"),
                                 HasSubstr("Wrote sil.toml: flip\n")));
  EXPECT_THAT(os::read_file(path("sil.toml")),
              AllOf(HasSubstr("\"project/include\""), HasSubstr("d_out[h][w]"),
                    HasSubstr("flip_gold.cpp:flipGold(d_out, d_in, w, h)")));
  EXPECT_EQ(run_on_cpu().verdict("flip"), "pass");
}

TEST_F(Init, FollowsTheProjectsCompileCommands) {
  write("CMakeLists.txt", "");
  write("src/fill.cu", R"(#ifndef WIDTH
#error "the build defines WIDTH"
#endif
__global__ void fill(int* y) { y[threadIdx.x] = 7; }
void fill_cpu(int* y) { for (int i = 0; i < WIDTH; ++i) y[i] = 7; }
static void launch(int* y) { fill<<<1, WIDTH>>>(y); })");
  write(
      "build/compile_commands.json",
      R"([{"directory": "..", "file": "src/fill.cu", "command": "nvcc -DWIDTH=48 -c src/fill.cu"}])");
  ASSERT_EQ(init({"src"}).status.code, 0);
  EXPECT_THAT(os::read_file(path("sil.toml")),
              AllOf(HasSubstr(R"(compile_commands = "build")"), HasSubstr("y[48]")));
  EXPECT_EQ(run_on_cpu().verdict("fill"), "pass");
}

TEST_F(Init, DraftsRealSignaturesFromAHeader) {
  write("k.cuh", R"(#include <cuda_runtime.h>
struct Image { int w, h; float gain; const float* data; };
static __global__ void sums(Image image, float* y, const float* bias) {
  float sum = bias ? bias[0] : 0;
  for (int x = 0; x < image.w; ++x) sum += image.data[blockIdx.x * image.w + x];
  y[blockIdx.x] = sum * image.gain;
}
static void add_up(Image image, float* y) { sums<<<image.h, 1>>>(image, y, nullptr); }
inline void add_up(const float* x, float* y, int n, void* stream) {
  sums<<<1, 1, 0, static_cast<cudaStream_t>(stream)>>>({n, 1, 1, x}, y, nullptr);
}
class Adder {
 public:
  explicit Adder(int n) : n_(n) {}
  void run(const float* x, float* y) { add_up(x, y, n_, nullptr); }
 private:
  int n_;
};)");
  ASSERT_EQ(init({"k.cuh"}).status.code, 0);
  EXPECT_THAT(os::read_file(path("sil.toml")),
              AllOf(HasSubstr("image.data[h][w]"), HasSubstr("[tests.add_up_2]"),
                    HasSubstr("\"Adder::run\""), Not(HasSubstr("guess: size"))));
  expect_only_skeletons_to_fail(4);
}

class InitOfGenerated : public Init {
 protected:
  InitOfGenerated() {
    fs::create_directories(path("codegen/lib"));
    fs::copy(source_root() / "tests/corpus/jobs/generated_cumsum/codegen",
             path("codegen/lib/colsum"));
  }
};

TEST_F(InitOfGenerated, FindsEntriesSizesInitAndTerminate) {
  ASSERT_EQ(init({"codegen/lib/colsum"}).status.code, 0);
  EXPECT_THAT(os::read_file(path("sil.toml")),
              AllOf(HasSubstr(R"(init      = "colsum_initialize")"),
                    HasSubstr(R"(terminate = "colsum_terminate")"), HasSubstr("column-major"),
                    HasSubstr(R"("in real32_T A[60]")"), HasSubstr(R"("out real32_T B[A_1][A_2]")"),
                    Not(HasSubstr("kernel "))));
  expect_only_skeletons_to_fail(2);
}

TEST_F(InitOfGenerated, TakesShapesFromTheExampleAndTheOriginalAsReference) {
  SIL_NEEDS_OCTAVE();
  write("codegen/lib/colsum/examples/main.cu", R"(#include "main.h"
static void main_colsum() { float B[60], fv[60]; argInit_12x5_real32_T(fv); colsum(fv, B); }
static void main_colsum_var() {
  emxArray_real32_T *A, *B;
  A = c_argInit_Unboundedxd9_real32_T();
  colsum_var(A, B);
})");
  for (const std::string name : {"colsum", "colsum_var"})
    write(name + ".m", "function B = " + name + "(A)\nB = cumsum(A, 1);\n");
  ASSERT_EQ(init({"codegen/lib/colsum"}).status.code, 0);
  EXPECT_THAT(os::read_file(path("sil.toml")),
              AllOf(HasSubstr(R"("out real32_T B[12][5]")"), HasSubstr(R"(A_2 = "1..9")")));
  EXPECT_FALSE(fs::exists(path("colsum_reference.cpp")));
  const Ran ran = run_on_cpu();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

}  // namespace
}  // namespace sil::testing
