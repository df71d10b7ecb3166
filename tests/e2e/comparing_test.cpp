// `prepare`, `check` and `compare`, and data files as a run meets them.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Comparing : public OnEachTarget {};

TEST_P(Comparing, RowsInAnyOrderSurviveRoundingButNotASwappedField) {
  write("types.h", "struct Hit { float range; int bin; };");
  write("k.cu", R"(#include "types.h"
template <int kFault> __global__ void find(int n, const float* x, int* count, Hit* hits, float* pairs) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n || i % 3 == (kFault == 1)) return;
  const int slot = atomicAdd(count, kFault == 3 ? 1000 : 1) % n;
  hits[slot] = {x[i] * 0.1f, kFault == 2 ? n - 1 - i : i};
  pairs[2 * slot] = (x[i] + 1) - x[i];
  pairs[2 * slot + 1] = x[i] / 3;
})");
  write("r.cpp", R"(#include "types.h"
void find(int n, const float* x, int* count, Hit* hits, double* pairs) {
  for (int i = n - 1; i >= 0; --i) {
    if (i % 3 == 0) continue;
    hits[*count] = {float(x[i] / 10.0), i};
    pairs[2 * *count] = 1;
    pairs[2 * (*count)++ + 1] = x[i] / 3.0;
  }
})");
  write("sil.toml", R"toml([types]
Hit = ["float range", "int bin"]
[defaults]
source = "k.cu"
args = ["int n", "in float x[n]", "inout int count[1]", "out Hit hits[n]", "out float pairs[n][2]"]
grid = "ceil_div(n, 64)"
block = 64
reference = "r.cpp:find"
params = { n = [1, 3001] }
inputs = { x = "uniform(0, 1)", count = "const(0)" }
compare = { hits = { extent = ["count[0]"], order = "any" }, pairs = { extent = ["count[0]", 2], order = "any" } }
[tests]
right = { kernel = "find<0>" }
other_count = { kernel = "find<1>" }
other_bin = { kernel = "find<2>" }
wild_count = { kernel = "find<3>" }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("the extent of hits is [1], not [0]"));
  EXPECT_EQ(ran.finding("other_bin", "mismatch")["arg"], "hits.range");
  EXPECT_THAT(ran.output, HasSubstr("the extent of hits is 2000000 along an axis of 3001"));
}

TEST_P(Comparing, ACheckJudgesAloneOrBesideAReferenceAndMustBeAbleToFail) {
  write("k.cu", std::string(kScaleKernel) +
                    "int count(int n, const float* x, float* y) { for (int i = 0; i < n; ++i) y[i] "
                    "= 2 * x[i]; return n; }");
  write("r.cpp", kScaleReference + std::string(R"(
bool doubled(int n, const float* x, const float* y) { while (n--) if (y[n] != 2 * x[n]) return false; return true; }
bool counted(int n, const float* x, const float* y, int count) { return doubled(n, x, y) && count == n + 1; }
bool never(int, const float*, const float*) { return false; }
bool always(int, const float*, const float*) { return true; }
bool crashes(int, const float*, const float*) { return *(volatile bool*)8; })"));
  write("sil.toml", R"toml([defaults]
source = "k.cu"
kernel = "scale"
args = ["int n", "in float x[n]", "out float y[n]"]
grid = 1
block = 64
params = { n = 9 }
[tests]
alone = { check = "r.cpp:doubled" }
beside = { check = "r.cpp:never", reference = "r.cpp:scale" }
lenient = { check = "r.cpp:always" }
broken = { check = "r.cpp:crashes" }
partial = { check = "r.cpp:always", block = 8 }
returned = { entry = "count", returns = "int count", check = "r.cpp:counted" }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("alone"), "pass") << ran.output;
  EXPECT_EQ(ran.message("beside", "mismatch"), "the check never returned false");
  EXPECT_EQ(ran.verdict("lenient"), "error inconclusive");
  EXPECT_THAT(ran.message("broken", "reference-error"), HasSubstr("the check crashes crashed"));
  EXPECT_EQ(ran.verdict("partial"), "fail unwritten");
  EXPECT_EQ(ran.verdict("returned"), "fail mismatch");
}

TEST_P(Comparing, FilesGiveSizesStructsAndSteps) {
  write("k.cu", R"(struct Fix { float x; int id; };
void sum(int n, const Fix* fixes, float* total) { *total = 0; while (n--) *total += fixes[n].x * fixes[n].id; })");
  write("r.cpp", "#include \"k.cu\"");
  write("two.csv", "Drive 1\r\nID;X;Note\r\n1;0,5;a\r\n\r\n2;1,25;b\r\n");
  write("three.csv", "x,total\n1,2\n3,6\n4,8\n");
  const std::string common = R"toml([types]
Fix = ["float x", "int id"]
[defaults]
source = "k.cu"
entry = "sum"
args = ["int n", "in Fix fixes[n]", "out float total[1]"]
)toml";
  write("sil.toml", common + R"toml([tests]
whole = { inputs = { fixes = "two.csv" }, expected = { total = [3] } }
each = { inputs = { fixes = { x = ["two.csv:x", "three.csv:x"] } }, reference = "r.cpp:sum" }
log = { steps = "rows", inputs = { fixes = { x = "three.csv:x", id = "const(2)" } }, expected = { total = "three.csv:total" } }
)toml");
  const Ran ran = sil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_EQ(ran.test("each")["cases"].front()["params"]["n"], 2);
  EXPECT_EQ(ran.test("each")["cases"][1]["params"]["n"], 3);
  EXPECT_EQ(ran.test("log")["cases"][0]["params"], Json({{"rows", 3}, {"n", 1}}));

  write("sil.toml", common +
                        "[tests.t]\nparams = { n = 4 }\ninputs = { fixes = 'two.csv' }\nexpected = "
                        "{ total = [3] }");
  EXPECT_THAT(sil().output,
              AllOf(HasSubstr("sil.toml:9: two.csv"), HasSubstr("the file has [2], not [4]")));
}

SIL_ON_EACH_TARGET(Comparing);

}  // namespace
}  // namespace sil::testing
