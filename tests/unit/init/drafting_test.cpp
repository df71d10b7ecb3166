#include <gmock/gmock.h>

#include <random>

#include "common/cxx/tokens.h"
#include "host/init/generated.h"
#include "host/init/hand_written.h"
#include "host/init/writing.h"

namespace sil::init {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Of the last function.
std::string suite_of(const std::string& source, bool is_generated = false) {
  const Inventory inventory = inventory_of(source);
  const Function& last = inventory.functions.back();
  const Draft draft = is_generated ? draft_of_generated(last, inventory, {})
                                   : draft_of(last, inventory, Sites(inventory));
  return suite_text({&draft, 1}, {}, "r.cpp");
}

TEST(Drafting, TellsRolesByUse) {
  EXPECT_THAT(suite_of("__global__ void f(int n, float* a, float* b, float* c, float* d) {"
                       "b[0] = 2 * a[n]; c[n] += 1; g(d); }"),
              AllOf(HasSubstr("\"in float a["), HasSubstr("\"out float b["),
                    HasSubstr("\"inout float c["), HasSubstr("\"inout float d[")));
  const std::string entry = suite_of(
      "void f(float* x, float* y, int n) { cudaMemcpy(d, x, 4 * n, kind); k<<<1, 1>>>(d); "
      "cudaMemcpy(y, d, 4 * n, kind); }");
  EXPECT_THAT(entry, AllOf(HasSubstr("\"in float x[n]"), HasSubstr("\"out float y[n]"),
                           ::testing::Not(HasSubstr("memory"))));
}

TEST(Drafting, ShapesAProductAndPartialSums) {
  EXPECT_THAT(
      suite_of(
          "void f(int M, int N, int K, const float* a, const float* b, float* c) { "
          "cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &one, b, N, a, K, &zero, c, N); }"),
      AllOf(HasSubstr("a[M][K]"), HasSubstr("b[K][N]"), HasSubstr("c[M][N]"),
            HasSubstr("libraries = [\"cublas\"]")));
  EXPECT_THAT(suite_of("__global__ void f(const int* x, int* sums, int len) { __shared__ int "
                       "s[64]; int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < len) s[0] = "
                       "x[i]; sums[blockIdx.x] = s[0]; }"),
              AllOf(HasSubstr("sums[ceil_div(len, 64)]"), HasSubstr("block     = 64")));
}

TEST(Drafting, UnwrapsGeneratedArrays) {
  EXPECT_THAT(suite_of("void f(const coder::array<creal_T, 3U> &x, const double w_data[], const "
                       "int w_size[1], double g, ::coder::array<double, 3U> &y, double *s) {}",
                       true),
              AllOf(HasSubstr("in creal_T x[x_1][x_2][x_3]"), HasSubstr("in double w[w_1]\""),
                    HasSubstr("\"double g\""), HasSubstr("out double y[x_1][x_2][x_3]"),
                    HasSubstr("out double s[1]")));
}

TEST(Drafting, RefusesWhatASuiteCannotSay) {
  for (const char* source :
       {"struct S { float** p; }; __global__ void f(S s, int* y) { *y = 1; }",
        "struct S { S s; }; __global__ void f(S* s) { g(s); }",
        "typedef A B; typedef B A; __global__ void f(A* y) { *y = 1; }",
        "void f(std::vector<float>& y) {}", "__global__ void f(const float* x) {}"}) {
    EXPECT_THROW(suite_of(source), Undraftable) << source;
  }
}

TEST(Drafting, SurvivesAnyTokens) {
  const cxx::Tokens seed = cxx::tokenize(
      R"(namespace a { constexpr int N = N + 2; typedef struct { float k[N]; int (*p)[2]; } S;
enum class E : char { x = 1 }; using P = const S*; __constant__ float c[N];
template <class T = float, int B = 4> __global__ void __launch_bounds__(B, 1) f(P s, T* y, int n, E e) {
  extern __shared__ T t[]; atomicAdd(&y[threadIdx.y], s->k[0] * c[0]); } }
extern "C" { void g(emxArray_real_T* x, double y_data[], int y_size[2]) { f<<<dim3(1, 2), N>>>(x); cudaMemcpy(y_data, x); } })");
  std::mt19937 random(8);
  std::size_t drafted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (const cxx::Token& token : seed.code) {
      if (random() % 40 == 0) text.append(seed.code[random() % seed.code.size()].text).append(" ");
      if (random() % 40 != 0) text.append(token.text).append(" ");
    }
    const Inventory inventory = inventory_of(text);
    for (const Function& function : inventory.functions) {
      try {
        const Draft draft =
            round % 2 == 0 ? draft_of(function, inventory, Sites(inventory))
                           : draft_of_generated(
                                 function, inventory,
                                 {{&inventory, 1}, inventory, inventory, matlab_original_in(text)});
        drafted +=
            (suite_text({&draft, 1}, {}, "r.cpp") + skeleton_text({&draft, 1}, "r.cpp")).empty()
                ? 0
                : 1;
      } catch (const Undraftable&) {
        continue;
      }
    }
  }
  EXPECT_GT(drafted, 100);
}

}  // namespace
}  // namespace sil::init
