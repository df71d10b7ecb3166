// The search for inputs that reach branches, and the note on the lines that no case reached.
#include "tests/project/project.h"

namespace sil::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Guiding : public Project {
 protected:
  Guiding() {
    write("r.cpp", R"(
      void copy(int n, const float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = x[i]; }
      void shrink(int n, float* x, float* y) { for (int i = 0; i < n; ++i) x[i] /= 1024; })");
  }

  // A test `k` of a kernel `k` that should copy x to y. `body` starts on line 3.
  void write_kernel(const std::string& body, const std::string& keys = "",
                    const std::string& before = "") const {
    write("k.cu", before + "__global__ void k(int n, const float* x, float* y) {\n" +
                      "int i = blockIdx.x * 64 + threadIdx.x; if (i >= n) return; y[i] = x[i];\n" +
                      body + "\n}\n");
    write("sil.toml", R"toml([tests.k]
      source = "k.cu"
      kernel = "k"
      args = ["int n", "in float x[n]", "out float y[n]"]
      grid = "ceil_div(n, 64)"
      block = 64
      reference = "r.cpp:copy"
      params = { n = [5, 70] }
      )toml" + keys);
  }

  [[nodiscard]] Ran sil(Words arguments = {}, const std::string& verb = "run") const {
    arguments.insert(arguments.end(), {"--target", "cpu"});
    return run("sil", arguments, verb);
  }

  static Words notes_of(const Ran& ran) { return ran.test("k").value("notes", Words()); }

  static constexpr const char* kWrongIfHuge = "if (x[i] * 1e-3f > 7e3f) y[i] = 0;";
};

TEST_F(Guiding, AFoundCaseFailsTheTestAndItsIdRepeatsIt) {
  write_kernel(kWrongIfHuge);
  const Json finding = sil().finding("k", "mismatch");
  const std::string id = finding["case"];
  EXPECT_THAT(id, HasSubstr("+placed"));
  EXPECT_EQ(sil().finding("k", "mismatch"), finding);
  EXPECT_EQ(sil({"--case", id}).message("k", "mismatch"), finding["message"].get<std::string>());
}

TEST_F(Guiding, AStatedDomainIsKeptAndWhatLiesBeyondIsListed) {
  for (const char* keys :
       {R"toml(inputs = { x = "uniform(0, 7000000)" })toml",
        R"toml(inputs = { x = "normal(0, 1)" })toml", R"(prepare = "r.cpp:shrink")"}) {
    write_kernel("if (x[i] * 1e-3f > 7001) y[i] = 0;", keys);
    const Ran ran = sil();
    EXPECT_EQ(ran.verdict("k"), "pass") << keys;
    EXPECT_THAT(notes_of(ran), ElementsAre("No case reached the device code at k.cu:3.")) << keys;
  }
}

TEST_F(Guiding, OnlyLinesThatTheTestCouldComeToAreListed) {
  write_kernel("if (kMode == 1) y[i] = 1;\nif (n < 0 && x[i] > 0) {\nlog(x[i]);\ny[i] = 2;\n}", "",
               "constexpr int kMode = 0; __global__ void other(int* p) { if (*p) *p = 0; } ");
  EXPECT_THAT(notes_of(sil()), ElementsAre("No case reached the device code at k.cu:5-6."));
}

TEST_F(Guiding, ALineThatOneChoiceOfDefinesReachesIsNotListed) {
  write_kernel("if (n > LIMIT) y[i] = x[i] * 1;", "defines = { LIMIT = [10, 1000] }");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("k"), "pass");
  EXPECT_THAT(notes_of(ran), IsEmpty());
}

TEST_F(Guiding, ACrashAndAHangInARareBranchFail) {
  write_kernel("if (x[i] * 1e-3f > 7e3f) y[n] = 0;");
  EXPECT_EQ(sil().verdict("k"), "fail out-of-bounds");
  write_kernel("while (*(volatile const float*)&x[i] * 1e-3f > 7e3f) continue;", "timeout = '1s'");
  EXPECT_EQ(sil().verdict("k"), "fail timeout");
}

TEST_F(Guiding, ARecordingThatLacksTheCaseIsNoError) {
  write_kernel(kWrongIfHuge);
  ASSERT_TRUE(os::run(command("sil", {"record", "-o", "recorded"}), std::chrono::minutes(2))
                  .status.succeeded());
  const Ran ran = sil({"--recordings", "recorded"});
  EXPECT_EQ(ran.verdict("k"), "pass");
  EXPECT_THAT(notes_of(ran), ElementsAre("No case reached the device code at k.cu:3."));
}

TEST_F(Guiding, MutantsMeetTheCasesThatWereFoundForTheOriginal) {
  write_kernel("");
  write("k.cu", R"(__global__ void k(int n, const float* x, float* y) {
    int i = threadIdx.x + 64 * blockIdx.x; if (i >= n) return;  // sil: no-mutate
    y[i] = x[i];  // sil: no-mutate
    if (x[i] * 1e-3f > 7e3f)  // sil: no-mutate
      y[i] = y[i] + x[i] - x[i];
  })");
  const Ran ran = sil({}, "mutate");
  EXPECT_GE(ran.results["summary"]["caught"], 2) << ran.output;
}

// Each check would be wrong, or would not compile, if a probe changed what a condition means.
TEST_F(Guiding, ProbesKeepTheMeaningOfOddConditions) {
  write_kernel(R"(
    Bits bits{1}; Flag flag{true}; const float* null = 0; volatile int once = 1; int calls = 0;
    constexpr int kSize = twice(2) > 3 ? 4 : 1; float local[kSize > 2 ? kSize : 1]; Pair<int, 2> pair;
    static_assert(sizeof local == 16 && Pair<int, 2>::kCount < 3, "");
    bool ok = bits.low > -1 && !(-1 < 1u) && null == 0 && 0 == null && NULL == null && !null;
    if (flag) ok = ok && once++ == 1 && ++calls < 2 && calls == 1; else ok = false;
    if (const int got = calls; got != 1 || Colour::red == Colour::green) ok = false;
    if (float* some = local) ok &= some != nullptr and __float2half(1) < __float2half(2);
    auto three = [&] { return calls > 0 ? 3 : 4; };
    switch (Colour colour = Colour::green) { case Colour::red: ok = false; default: break; }
    switch (Colour(calls)) { case Colour::red: ok = false; break; case Colour::green: break; }
    for (int each : {1, 2}) ok &= (each & 3) != 0 && each << 1 >= 2 && (calls ?: 7) == 1;
    if constexpr (kSize < 2) ok = false;
    if (!ok || three() != 3 || pick<int, 1>(2) < 3 || Pair<int, 2>{}.kCount > 2) y[i] = 1e9f;)",
               "",
               R"(#include <cuda_fp16.h>
    struct Bits { unsigned low : 3; };
    struct Flag { bool is_set; __device__ explicit operator bool() const { return is_set; } };
    enum class Colour { red, green };
    template <class T, int N> struct Pair { static const int kCount = N; };
    __host__ __device__ constexpr int twice(int x) { return x < 0 ? 0 : 2 * x; }
    template <class T, int N> __device__ T pick(T x) { return N > 0 && x > N ? x + N : x; }
  )");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("k"), "pass") << ran.output;
  EXPECT_THAT(ran.output, ::testing::Not(HasSubstr("could not be followed")));
}

TEST_F(Guiding, AnOverloadedOperatorKeepsItsOperands) {
  write_kernel("Odd a, b; if (a && b) y[i] = 1e9f;", "",
               "struct Odd { __device__ explicit operator bool() const { return true; }"
               "__device__ bool operator&&(Odd) const { return false; } };");
  EXPECT_EQ(sil().verdict("k"), "pass");
}

TEST_F(Guiding, CodeThatTheProbesMisreadIsBuiltWithoutThem) {
  write_kernel("Sized<true ? 1 : 2> sized;", "", "template <int N> struct Sized {};");
  const Ran ran = sil();
  EXPECT_EQ(ran.verdict("k"), "pass");
  EXPECT_THAT(notes_of(ran), ElementsAre(HasSubstr("The branches in k.cu could not be followed")));
}

TEST_F(Guiding, ADetectorThatReachesItsLimitSaysSo) {
  write("k.cu", R"(void k(int n, const float* x, float* y) {
    for (int i = 0; i < 300; ++i) { void* spare; cudaMalloc(&spare, 4); cudaFree(spare); }
    cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyDeviceToDevice);
  })");
  write("sil.toml", R"toml([tests.k]
    source = "k.cu"
    entry = "k"
    args = ["int n", "in float x[n]", "out float y[n]"]
    reference = "r.cpp:copy"
    params = { n = 3 }
    inputs = { x = "const(1)" })toml");
  EXPECT_THAT(notes_of(sil()), ElementsAre(HasSubstr("only in the last 256 buffers")));
}

}  // namespace
}  // namespace sil::testing
