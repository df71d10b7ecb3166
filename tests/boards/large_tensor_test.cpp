// An agent holds each array of a large case once, however often the case runs.
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::size_t kAgentItselfKiB = 128 << 10;

class LargeTensor : public OnEachWay {
 protected:
  void SetUp() override {
    OnEachWay::SetUp();
    if (!IsSkipped()) set_up_board(GetParam());
  }

  [[nodiscard]] std::size_t agent_peak_kib() const {
    return memory_of(agents_.back().id(), "VmHWM");
  }
};

TEST_P(LargeTensor, TwoGibibytesArriveWhole) {
  SIL_NEEDS(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) > 14L << 30, "14 GiB of memory");
  write("k.cpp", R"(#include <cstdint>
void mix(long long n, const uint64_t* x, uint64_t* y) {
  uint64_t sum = 0;
  for (long long i = 0; i < n; ++i) sum = sum * 31 + x[i];
  *y = sum;
})");
  write("sil.toml", R"toml([tests.mix]
source = "k.cpp"
entry = "mix"
args = ["long long n", "in uint64_t x[n]", "out uint64_t y[1]"]
reference = "k.cpp:mix"
params = { n = 268435456 }
inputs = { x = "iota(1, 7)" })toml");
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_GT(agent_peak_kib(), 2 << 20);
  EXPECT_LT(agent_peak_kib(), (2 << 20) + kAgentItselfKiB);
  EXPECT_TRUE(eventually([&] { return on_board("sil-worker").empty(); }));
}

TEST_P(LargeTensor, EveryRunOfACaseIsStillJudged) {
  write("k.cpp",
        R"(void add(int n, const int* x, int* y) { for (int i = 0; i < n; ++i) y[i] += x[i]; }
void tires(int n, const int* x, int* y) { static int calls; add(n, x, y); y[n - 1] += calls++ == 1; })");
  write("sil.toml", R"toml([defaults]
source = "k.cpp"
args = ["int n", "in int x[n]", "inout int y[n]"]
reference = "k.cpp:add"
params = { n = 40000000 }
inputs = { x = "iota(0, 1)", y = "iota(5, 3)" }
[tests]
add = { entry = "add" }
tires = { entry = "tires" })toml");
  const Ran right = pil({"--filter", "add"});
  EXPECT_EQ(right.code, 0) << right.output;
  EXPECT_LT(agent_peak_kib(), 2 * 160'000'000 / 1024 + kAgentItselfKiB);
  const Ran wrong = pil({"--filter", "tires"});
  EXPECT_EQ(wrong.code, 1);
  EXPECT_THAT(wrong.output, HasSubstr("y[39999999]"));
}

SIL_ON_WAYS(LargeTensor, "tcp", "gpu");

}  // namespace
}  // namespace sil::testing
