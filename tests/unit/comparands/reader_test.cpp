#include "host/comparands/reader.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "host/comparands/comparisons.h"
#include "host/source/script_text.h"
#include "host/vectors/number.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::comparands {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class Comparands : public ::testing::Test {
 protected:
  [[nodiscard]] plan::Comparands found(const std::string& keys = "",
                                       const std::vector<std::string>& defines = {}) const {
    code::SourceFiles files;
    return read(folder_.test(keys), defines, files);
  }

  [[nodiscard]] std::vector<double> constants(const std::string& keys = "",
                                              const std::vector<std::string>& defines = {}) const {
    std::vector<double> values;
    for (const Number& each : found(keys, defines).constants)
      values.push_back(vectors::as_double(each));
    return values;
  }

  void kernel(const std::string& before, const std::string& body) const {
    folder_.add("k.cu", before + "\n__global__ void k(int n, const float* x, float* y) {\n" +
                            "  int i = blockIdx.x * 256 + threadIdx.x;\n" + body + "\n}\n");
  }

  sil::testing::SuiteFolder folder_;
};

TEST_F(Comparands, AreFoundThroughMacrosNamesAndCalls) {
  folder_.add("marks.h", "namespace marks { constexpr float kBase = 1000, kVoid = -kBase * 2; }");
  kernel(R"(#include "marks.h"
#define NO_DATA (-9999.0f)
enum Code { kOff = 1 << 9 };
template <int kLimit> __device__ bool is_over(float v) { return static_cast<float>(v) > kLimit; }
__device__ bool is(float v, float mark) { return mark == v; })",
         R"(const float v = x[i];
  if (v == NO_DATA || marks::kVoid != x[i] || (int)v == kOff || v >= LIMIT) y[i] = 0;
  if (is_over<77>(v) || is(v, (float)0x20)) y[i] = fminf(v, 6.5f);
  switch (int(v)) { case 41: break; })");
  EXPECT_THAT(constants("", {"LIMIT=12"}),
              UnorderedElementsAre(-9999, -2000, 512, 12, 77, 32, 6.5, 41));
}

TEST_F(Comparands, IndicesDeadTextAndOtherFunctionsHaveNoSay) {
  kernel("__global__ void other(float* x) { if (x[0] == 5) x[0] = 0; }", R"(
  if (i >= n || threadIdx.x == 31 || n % 32 == 8) return;  // x[i] == 1
  for (int j = 0; j < 16; ++j) printf("x[i] == 2");
#if 0
  if (x[i] == 3) return;
#endif
#ifdef UNSET
  if (x[i] == 4) return;
#endif
  float top = 7;
  top = x[0];
  y[i] = x[i] > top;)");
  EXPECT_THAT(constants(), IsEmpty());
}

TEST_F(Comparands, AMagnitudeHasTwoSidesAndADistanceItsCentre) {
  kernel("", "y[i] = fabsf(x[i]) > 50 || fabsf(x[i] + 273) < 0.5f;");
  EXPECT_THAT(constants(), ElementsAre(-273, 50, -50, 0.5));
}

TEST_F(Comparands, AThresholdThatOnlyOneSideRoundsIsLeftUnrounded) {
  kernel("", "y[i] = x[i] > 0.1f || x[i] == -99.9;");
  EXPECT_THAT(constants(), ElementsAre(-99.9F, 0.1F));
  folder_.add("r.cpp", "void k(int, const float* x, float* y) { y[0] = x[0] > 0.1; }");
  EXPECT_THAT(constants(), ElementsAre(-99.9F, 0.1));
}

TEST_F(Comparands, AScalarArgumentCountsUnlessItIsASize) {
  folder_.add("k.cu", R"(__global__ void k(int count, float gate, const float* in, float* out) {
  out[0] = in[0] >= gate && in[1] < count; })");
  EXPECT_THAT(found(R"(args = ["int n", "float level", "in float x[n]", "out float y[n]"]
params = { n = 4, level = 0.3 })")
                  .parameters,
              ElementsAre(1));
}

TEST_F(Comparands, InfinitiesCountAnywhereButNanOnlyInTheReference) {
  kernel("", "y[i] = isnan(x[i]) || x[i] == -INFINITY;");
  EXPECT_THAT(constants(), ElementsAre(-INFINITY));
  EXPECT_FALSE(found().expects_nan);
  folder_.add("r.cpp", "void k(int, const float* x, float* y) { y[0] = std::isnan(x[0]); }");
  EXPECT_TRUE(found().expects_nan);
}

TEST_F(Comparands, OfPython) {
  folder_.add("marks.py", "VOID: float = -2**15\n");
  folder_.add("r.py", R"(import numpy as np
from marks import VOID

def other(x): return x == 1

def limited(v, top=88.5):
    '''v == 2
    '''
    return np.minimum(v, top)  # v == 3

def k(n, data):
    if n > 64 and data.max(1) is None: print("data == 4")
    odd = [v for v in data if v in (11, 1_200)]
    return np.where((data == VOID) |
                    (data < np.float32(-1e3)), 0, limited(data))
)");
  EXPECT_THAT(constants("reference = 'r.py:k'"),
              UnorderedElementsAre(-32768, 88.5, 11, 1200, -1000));
}

TEST_F(Comparands, OfMatlab) {
  folder_.add("is_mark.m", "function yes = is_mark(v)\n  yes = ismember(v, [250 251]);\nend\n");
  folder_.add("k.m", R"(function y = k(n, x)
  mark = single(-2^10);  % x == 1
%{
  x == 2
%}
  y = x' .* (x' ~= mark); disp('x == 3');
  for i = 1:numel(x)
    if i > 5 && x(i) >= ...  x == 4
        42.5 || is_mark(x(i)), y(i) = max(x, [], 2); end
  end
end
)");
  EXPECT_THAT(constants("reference = 'k.m:k'"), UnorderedElementsAre(-1024, 42.5, 250, 251));
}

TEST_F(Comparands, AnyTextIsSurvived) {
  const std::vector<std::string> pieces = {"k(x) {", "def k(x):", "function y = k(x)",
                                           "(",      ")",         "[",
                                           "]",      "{",         "}",
                                           "<",      ">",         "<<<",
                                           "==",     "=",         "x",
                                           "a",      "k",         "1",
                                           "-",      "**",        "'",
                                           "\"",     "\n",        ";",
                                           ",",      "case",      "switch",
                                           "in",     "for",       ".",
                                           "abs",    "min",       "template",
                                           ":",      "%{",        "..."};
  const suite::Test test = folder_.test("");
  std::mt19937 random(1);
  std::size_t comparisons = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = pieces[round % 3] + "\n x == 1;";
    for (int i = 0; i < 30; ++i) text += " " + pieces[random() % pieces.size()];
    if (round % 3 == 1) text = source::python_as_cxx(text);
    if (round % 3 == 2) text = source::matlab_as_cxx(text);
    comparisons += comparisons_in(Program(text + "}", "k", round % 3 == 0), test).size();
  }
  EXPECT_GT(comparisons, 1000);
}

}  // namespace
}  // namespace sil::comparands
