#include "host/mutate/mutants.h"

#include <gmock/gmock.h>

#include <random>

namespace sil::mutate {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Strings = std::vector<std::string>;

std::vector<Mutant> mutants_of(const std::string& text, const std::string& root = "k") {
  const std::vector<Tokens> files = {cxx::tokenize(text)};
  return find_mutants(text, files[0], reachable_device_code(files, {root})[0]);
}

Strings changes_in(const std::string& text, const std::string& root = "k") {
  Strings changes;
  for (const Mutant& mutant : mutants_of(text, root)) {
    if (!mutant.marked) changes.push_back(mutant.change());
  }
  return changes;
}

std::string kernel(const std::string& body) { return "__global__ void k() {\n" + body + "\n}\n"; }
Strings changes(const std::string& body) { return changes_in(kernel(body)); }

TEST(Mutants, BoundsMoveByOneEachWay) {
  EXPECT_THAT(changes("if (i < n) f();"), ElementsAre("< to <=", "< to + 1 <"));
  EXPECT_THAT(changes("if (i>=n) f();"), ElementsAre(">= to >", ">= to + 1 >="));
  EXPECT_THAT(changes("b = i<n && j>m;"),
              ElementsAre("< to <=", "< to + 1 <", "&& to ||", "> to >=", "> to > 1 +"));
  EXPECT_THAT(changes("b = i < n >> s;"), ElementsAre("< to <=", "< to + 1 <", ">> to <<"));
}

TEST(Mutants, Operators) {
  EXPECT_THAT(changes("y[i] += a * x[i] - fmaxf(b, -c); ++i;"),
              ElementsAre("+= to -=", "* to +", "- to +", "fmaxf to fminf", "- to +", "++ to --"));
  EXPECT_THAT(changes("return a * b;"), ElementsAre("* to +"));
  EXPECT_THAT(changes("f(a * b, sizeof(int) * c, d & e);"),
              ElementsAre("* to +", "* to +", "& to |"));
  EXPECT_THAT(changes("float2 v = {a * b, c};"), ElementsAre("* to +"));
  EXPECT_THAT(changes("for (; a && b;) f();"), ElementsAre("&& to ||"));
}

TEST(Mutants, AChangedSignNeverJoinsItsNeighbour) {
  const std::string text = kernel("y = a%*p;");
  EXPECT_EQ(mutants_of(text).at(0).applied_to(text), kernel("y = a/ *p;"));
}

TEST(Mutants, ConstantsKeepTheirTypes) {
  EXPECT_THAT(
      changes("f(0, 7u, 1'000LL, 010, 0xffu, 0.5f, 2., 1e-1, 1e30f, true);"),
      ElementsAre("0 to 1", "7u to 8u", "1'000LL to 1001LL", "010 to 9", "0xffu to 0xfeu",
                  "0.5f to 1.5f", "2. to 3.0", "1e-1 to 1.1", "1e30f to 5e+29f", "true to false"));
}

TEST(Mutants, BarriersAndAtomics) {
  EXPECT_THAT(changes("if (a) __syncthreads(); cg::this_thread_block().sync(); cg::sync(g);"),
              ElementsAre("__syncthreads() to (void)0", "cg::this_thread_block().sync() to (void)0",
                          "cg::sync(g) to (void)0"));
  EXPECT_THAT(
      changes("y[::atomicAdd(p, v)] = atomicCAS_block(p, a, b); mine.atomicAdd(v);"),
      ElementsAre("::atomicAdd to plain_atomicAdd", "atomicCAS_block to plain_atomicCAS_block"));
}

TEST(Mutants, LeavesAloneWhatIsNotArithmetic) {
  for (const char* body : {
           "// i < 1 \\\n a + b\n /* 2 * 3 */",
           R"--(f("a < 1 \" + 2", '+', R"x(1 )" + 2)x");)--",
           "#if A < 2 && \\\n B\n#define C (1 + 2)\n#endif\n#pragma unroll 4",
           "#if 0\n a = 1;\n#endif",
           "a = static_cast<int>(b); f<4, g<T>>(c); std::array<T*, 3> d; h<A && B>(e);",
           "float* a; T* b = c; T *d, *e; const T& f = g; ns::V<T>::U* h; T** m; auto&& r = s;",
           "a = (T*)b; c = (float)*d; e = (const T* const*)&f; if (g) *h = i; V<T>* p;",
           "for (T* p = a; p;) f(); for (T& v : all) f(); auto l = [&](T* p, U& q) {};",
           "__shared__ float tile[32][32 + 1]; float sums[4][2]; static_assert(N > 1);",
           R"(assert(i < 3); printf("%d", i + 1); asm("x" : "=r"(a) : "n"(1));)",
           "child<<<1, 2 * n>>>(p);",
       }) {
    EXPECT_THAT(changes(body), IsEmpty()) << body;
  }
}

TEST(Mutants, OnlyReachableDeviceCode) {
  const std::string text = R"(
#define HD __host__ __device__
#define CALL through_macro()
__device__ int unused();
namespace ns {
template <class T = int> HD T through_macro() { return 1; }
__device__ int unused() { return 2; }
struct Base { __device__ int operator()() const { return 3; } };
struct Op final : Base {
 public:
  __device__ Op() : a{}, b(a) { a = 4; }
  __device__ int idle() { return 5; }
  int a, b;
};
struct Other { __device__ int operator()() { return 6; } };
using Alias = Op;
}
extern "C" {
__global__ void __launch_bounds__(64) k(int* p) { *p = CALL; ns::Alias()(); }
void entry() { int host = 7; k<<<8, 8>>>(nullptr); each([=] __device__(int i) { f(9); }); }
})";
  EXPECT_THAT(changes_in(text), ElementsAre("1 to 2", "3 to 4", "4 to 5"));
  EXPECT_THAT(changes_in(text, "entry"), ElementsAre("1 to 2", "3 to 4", "4 to 5", "9 to 10"));
}

TEST(Mutants, BranchesThatEachOpenABraceDoNotSwallowLaterCode) {
  const auto found = mutants_of(
      kernel("#ifdef A\nif (a == b) {\n#else\nif (c) {\n#endif\nf(1); }") + "int host() { f(2); }");
  ASSERT_EQ(found.size(), 2);
  EXPECT_TRUE(found[0].conditional);
  EXPECT_FALSE(found[1].conditional);
  EXPECT_EQ(found[1].line, 7);
}

TEST(Mutants, Marks) {
  EXPECT_THAT(changes("f(1);  // sil: no-mutate: why\nf(2);"), ElementsAre("2 to 3"));
  EXPECT_THAT(changes("// sil: no-mutate\n// Why.\nf(1);\nf(2);"), ElementsAre("2 to 3"));
  EXPECT_THAT(changes("f(i < 1);  // sil: no-mutate(constant, < to <=) why"),
              ElementsAre("< to + 1 <"));
  EXPECT_THAT(changes("f(1);  // sil: no-mutate(misspelt)"), ElementsAre("1 to 2"));
  EXPECT_THAT(changes("f(1, \"// sil: no-mutate\");"), ElementsAre("1 to 2"));
}

TEST(Mutants, AnyTextGivesMutantsThatFitIt) {
  const Strings pieces = {"__device__ ",
                          "k",
                          "k() {",
                          "(",
                          ")",
                          "{",
                          "}",
                          "[",
                          "]",
                          "<",
                          ">",
                          ">>",
                          "<<<",
                          "*",
                          "&",
                          "::",
                          ".",
                          ";",
                          ":",
                          "=",
                          "-",
                          ",",
                          "1",
                          "0x",
                          "1e",
                          "\"",
                          "'",
                          "R\"",
                          "/*",
                          "*/",
                          "//",
                          "\\",
                          "\n",
                          " ",
                          "\n#if ",
                          "\n#else\n",
                          "\n#endif\n",
                          "\n#define ",
                          "sync",
                          "atomicAdd",
                          "struct ",
                          "operator",
                          "T x",
                          "\xff",
                          "// sil: no-mutate(",
                          std::string(1, '\0')};
  std::mt19937 random(1);
  std::size_t total = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text;
    for (unsigned i = random() % 40; i > 0; --i) text += pieces[random() % pieces.size()];
    if (round % 4 != 0) text = kernel(text);
    for (const Mutant& mutant : mutants_of(text)) {
      ++total;
      ASSERT_EQ(text.substr(mutant.offset, mutant.original.size()), mutant.original) << text;
      ASSERT_NE(mutant.original, mutant.replacement) << text;
      ASSERT_EQ(mutant.line, 1 + std::count(text.begin(), text.begin() + mutant.offset, '\n'));
      const std::string mutated = mutant.applied_to(text);
      ASSERT_EQ(std::count(mutated.begin(), mutated.end(), '\n'),
                std::count(text.begin(), text.end(), '\n'));
      ASSERT_EQ(cxx::tokenize(mutated).comments.size(), cxx::tokenize(text).comments.size())
          << text;
    }
  }
  EXPECT_GT(total, 300);
}

}  // namespace
}  // namespace sil::mutate
