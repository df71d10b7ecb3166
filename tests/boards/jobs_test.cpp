// Loops, data files and libraries on a board.
#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;

class JobsOnABoard : public Lab, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu" && !machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
    set_up_board(GetParam());
  }
};

TEST_P(JobsOnABoard, ALoopIsClosedAcrossTheLinkAndEndsWithEitherSide) {
  write(
      "k.cu",
      R"(void control(int crash_at, const int* x, int* u) { if (*x == crash_at) *(volatile int*)8 = 0; *u = 2 * *x; })");
  write("p.cpp", R"(#include <cstdlib>
void plant(int step, int crash_at, int* x, const int* u) { if (step == -crash_at) std::abort(); *x = *u + 1; })");
  write("sil.toml", R"toml([defaults]
source = "k.cu"
entry = "control"
args = ["int crash_at", "in int x[1]", "out int u[1]"]
plant = "p.cpp:plant"
steps = 4
expected = { u = [2, 6, 14, 30] }
[tests]
right = { params = { crash_at = [100, 200] } }
code_crashes = { params = { crash_at = 7 } }
plant_crashes = { params = { crash_at = -2 } }
)toml");
  const Ran ran = pil({(source_root() / "kernels/closed_loop").string(), "."});
  EXPECT_EQ(ran.verdict("arm"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("right"), "pass") << ran.output;
  EXPECT_EQ(ran.finding("code_crashes", "crash")["step"], 2);
  EXPECT_THAT(ran.message("plant_crashes", "reference-error"), HasSubstr("at step 2"));
}

TEST_P(JobsOnABoard, ALoopIsBenchmarkedThereAndHeldAgainstItsBaseline) {
  const Words loop = {"--board", "lab", (source_root() / "kernels/closed_loop").string()};
  const Ran first = run("pil", loop, "bench");
  ASSERT_EQ(first.code, 0) << first.output;
  EXPECT_GE(first.test("arm").at("cases").at(0).at("timing").at("call").at("samples"), 100);
  write("base.json", first.results.dump());
  const Ran second = pil({loop.back(), "--baseline", "base.json", "--threshold", "100"});
  EXPECT_EQ(second.code, 0);
  EXPECT_THAT(second.output, HasSubstr("2 of 2 cases compared"));
}

TEST_P(JobsOnABoard, CudaIsGeneratedHereAndBuiltThere) {
  write("picks.m",
        "function y = picks(x)\ny = x;\ncoder.ceval('touch', coder.ref(y));\ny = y(x);\n");
  write("touch.cu", "void touch(double* y) { y[1] = 7; }\n");
  write("sil.toml", R"([defaults]
source = ["picks.m", "touch.cu"]
entry = "picks"
args = ["in double x[2]", "out double y[2]"]
expected = { y = [7, 2] }
[tests]
within = { inputs = { x = [2, 1] } }
beyond = { inputs = { x = [3, 1] } })");
  const Ran ran = pil({(source_root() / "kernels/matlab_matrix").string(), "."});
  EXPECT_EQ(ran.verdict("kmeans_step"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("within"), "pass");
  EXPECT_THAT(ran.message("beyond", "crash"), ::testing::HasSubstr("picks.m:4: an index of y"));
}

TEST_P(JobsOnABoard, DataAndLibrariesCrossTheLinkOnce) {
  constexpr std::size_t kRows = 200'000;
  std::string log = "x\n";
  for (std::size_t row = 0; row < kRows; ++row) log += std::to_string(row % 977) + "\n";
  write("log.csv", log);
  write("r.cpp", "void scale(int n, const float* x, float* y) { while (n--) y[n] = 2 * x[n]; }");
  prepare_with({"g++", "-shared", "-fPIC", "-o", "libscale.so", "r.cpp"});
  write("sil.toml", R"toml([tests.t]
source = "libscale.so"
entry = "scale"
args = ["int n", "in float x[n]", "out float y[n]"]
reference = "r.cpp:scale"
params = { round = [1, 2, 3] }
inputs = { x = "log.csv:x" }
)toml");
  for (int run = 0; run < 2; ++run) {
    const Ran ran = pil();
    EXPECT_EQ(ran.code, 0) << ran.output;
  }
  EXPECT_GT(link_->bytes_to_board(), kRows * sizeof(float));
  EXPECT_LT(link_->bytes_to_board(), kRows * sizeof(float) * 3 / 2);
}

SIL_ON_WAYS(JobsOnABoard, "tcp", "gpu");

}  // namespace
}  // namespace sil::testing
