// What a failure tells beyond its verdict.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;

class Explaining : public OnEachTarget {
 protected:
  static Json first_case(const Ran& ran, const std::string& name) {
    const Json test = ran.test(name);
    for (const Json& each : test["cases"]) {
      if (each["id"] == test["findings"][0]["case"]) return each;
    }
    return {};
  }
};

TEST_P(Explaining, AFailureIsShrunkAndItsCaseCanBeRepeated) {
  write("k.cu", kScaleKernel + std::string(R"(
template <int kFrom, int kEvery> __global__ void bad(int n, const float* x, float* y) {
  INDEX;
  if (i < n) y[i] = 2 * x[i] + (n >= kFrom && n % kEvery == 0);
})"));
  write("r.cpp", kScaleReference);
  write("sil.toml", kScaleDefaults + std::string(R"([tests]
sparse = { kernel = "bad<20, 11>", params = { n = "1..1100" } }
late = { kernel = "bad<5003, 1>", params = { n = "1..20000" } }
fours = { kernel = "bad<301, 1>", params = { n = "1..2000" }, where = "n % 4 == 0" })"));
  const Ran ran = sil();
  EXPECT_EQ(first_case(ran, "sparse")["params"]["n"], 22) << ran.output;
  EXPECT_EQ(first_case(ran, "late")["params"]["n"], 5003);
  EXPECT_EQ(first_case(ran, "fours")["params"]["n"], 304);
  EXPECT_EQ(first_case(ran, "late")["from_shrinking"], true);

  const Ran again = sil({"--case", first_case(ran, "late")["id"]});
  ASSERT_EQ(again.test("late")["cases"].size(), 1);
  EXPECT_EQ(first_case(again, "late")["outputs"], first_case(ran, "late")["outputs"]);
}

TEST_P(Explaining, TheArraysOfAFailureAreSavedForNumpy) {
  write("k.cu", "__global__ void k(const short* x, float* y) { y[0] = x[0]; y[1] = x[5]; }");
  write("sil.toml", R"([tests."../k"]
source = "k.cu"
kernel = "k"
grid = 1
block = 1
args = ["in short x[2][3]", "out float y[2]"]
inputs = { x = [[1, 2, 3], [4, 5, 6]] }
expected = { y = [1, 7] })");
  const std::string saved = sil().test("../k")["saved"];
  ASSERT_TRUE(saved.starts_with(".sil/failures/___k-")) << saved;
  const std::string x = os::read_file(path(saved + "/x.npy"));
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,3,)}";
  EXPECT_EQ(x, std::string("\x93NUMPY\1\0\x76\0", 10) + header +
                   std::string(117 - header.size(), ' ') +
                   std::string("\n\1\0\2\0\3\0\4\0\5\0\6\0", 13));
  EXPECT_TRUE(os::read_file(path(saved + "/y.got.npy")).ends_with(std::string("\0\0\xC0\x40", 4)));
  EXPECT_TRUE(os::read_file(path(saved + "/y.want.npy")).ends_with("\x1C\x40"));
}

TEST_P(Explaining, EvidentPatternsAreNamed) {
  write("k.cu", R"(#include <cuda_fp16.h>
#define KERNEL(name, body) __global__ void name(int h, int w, const float* x, float* y) { \
  const int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y, i = r * w + c; if (c < w) { body; } }
KERNEL(right, y[i] = x[i])
KERNEL(border, y[i] = r + 1 < h ? x[i] : 1)
KERNEL(transposed, y[c * h + r] = x[i])
KERNEL(shifted, y[i] = x[max(i - 1, 0)])
KERNEL(scaled, y[i] = x[i] / 8)
KERNEL(coarse, y[i] = __half2float(__float2half(x[i])))
KERNEL(scattered, y[i] = x[i] + (i % 37 == 5) * (i % 5 + 1)))");
  write("r.cpp",
        "void copy(int h, int w, const float* x, float* y) { for (int i = 0; i < h * w; ++i) y[i] "
        "= x[i]; }");
  write("sil.toml", R"toml([defaults]
source = "k.cu"
args = ["int h", "int w", "in float x[h][w]", "out float y[h][w]"]
grid = ["ceil_div(w, 32)", "h"]
block = 32
reference = "r.cpp:copy"
params = { h = 9, w = 70 }
inputs = { x = "normal(0, 1)" }
[tests]
tail = { kernel = "right", grid = ["w / 32", "h"] }
border.kernel = "border"
transposed.kernel = "transposed"
shifted.kernel = "shifted"
scaled.kernel = "scaled"
coarse.kernel = "coarse"
scattered.kernel = "scattered")toml");
  const Ran ran = sil();
  EXPECT_THAT(ran.finding("tail", "unwritten")["hints"].dump(),
              HasSubstr("past the last whole block of 32 is wrong, from column 64"));
  const std::map<std::string, std::string> hints = {
      {"border", "the last row"},          {"transposed", "transposed"},
      {"shifted", "belongs at i - 1"},     {"scaled", "0.125 times"},
      {"coarse", "half or tf32 rounding"}, {"scattered", "[]"}};
  for (const auto& [name, hint] : hints) {
    EXPECT_THAT(ran.finding(name, "mismatch")["hints"].dump(), HasSubstr(hint)) << name;
  }
}

SIL_ON_EACH_TARGET(Explaining);

}  // namespace
}  // namespace sil::testing
