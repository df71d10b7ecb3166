#include "tests/unit/codegen/generating.h"

namespace sil::codegen {
namespace {
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Placement : public Generating {
 protected:
  [[nodiscard]] std::vector<std::string> loops(const std::string& body) const {
    std::vector<std::string> outcomes;
    for (const Generated::Loop& loop : from("[n, m] = size(x); y = x;\n" + body).loops)
      outcomes.push_back(loop.outcome);
    return outcomes;
  }

  [[nodiscard]] std::string source(const std::string& body) const {
    return from(body).files.at("f.cu");
  }

  [[nodiscard]] std::size_t kernels(const std::string& body) const {
    const std::string text = source(body);
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find("__global__", at + 1)) != std::string::npos;) ++count;
    return count;
  }
};

const auto kIsKernel = HasSubstr("a kernel, whose threads share its iterations");

TEST_F(Placement, IndependentLoopsAreKernels) {
  for (const char* body :
       {"for i = 1:n, y(i, 1) = y(i, 2) + 1; end", "for i = n:-2:1, y(i) = -y(i); end",
        "for j = 1:m, y((j-1)*n + 1:j*n) = v; end", "for i = 1:s, y(2*i) = y(2*i - 1); end",
        "for i = s + 1:n - s, y(i, 1) = sum(v(i-s:i+s)); end",
        "for j = 1:n, y((j-1)*s + 1:j*s) = j; end",
        "for i = 1:n, if v(i) < 0, continue; end, t = v(i); y(i, :) = t; end",
        "for i = int32(1):int32(n), y(i) = 1; end",
        "for j = 1:m, w = x(:, j); w(1) = 0; y(:, j) = cumsum(w); end"}) {
    EXPECT_THAT(loops(body), ElementsAre(kIsKernel)) << body;
  }
  EXPECT_THAT(loops("for i = 2:n\nfor j = 1:m\ny(i, j) = x(i-1, j);\nend\nend"),
              ElementsAre(kIsKernel, kIsKernel));
  EXPECT_THAT(loops("for j = 1:m\nfor i = 1:n\ny(i + (j-1)*n) = i;\nend\nend"),
              ElementsAre(kIsKernel, kIsKernel));
}

TEST_F(Placement, OthersStayInOrderAndSayWhy) {
  for (const auto& [body, reason] : std::vector<std::pair<std::string, std::string>>{
           {"for i = 2:n, y(i) = y(i-1); end",
            "one iteration may read an element of y that another writes"},
           {"for i = 1:n, y(v(i)) = i; end", "two iterations may write the same element of y"},
           {"for i = 1:n, y(i:i+1) = i; end", "two iterations may write"},
           {"for i = 1:n, y(1) = v(i); end", "two iterations may write"},
           {"for i = 1:n, y(i * s + 1) = i; end", "two iterations may write"},
           {"for i = 1:n, y(ceil(i / 2)) = i; end", "two iterations may write"},
           {"for i = 1:n, s = s + v(i); end, y = s;",
            "s is carried from one iteration to the next"},
           {"for i = 1:n, if v(i), break; end, y(i) = 0; end", "it may end early"},
           {"for j = 1:m, y(:, j) = real(fft(v * j)); end", "only the host can call cuFFT"},
           {"for j = 1:m, w = ones(v(j), 1); w(1) = 2; y(j) = sum(w); end",
            "size of an array in it is not bounded"},
           {"for j = 1:2, y(:, j) = v * sum(x(:, j)); end", "it has few iterations"},
           {"for i = 1:s, y = y * 2; end", "each iteration may change all of y"}}) {
    EXPECT_THAT(loops("coder.gpu.kernel;\n" + body),
                ElementsAre(::testing::AllOf(HasSubstr("in order"), HasSubstr(reason))))
        << body;
  }
  EXPECT_THAT(loops("for j = 2:m\nfor i = 1:n\ny(i, j) = y(i, j-1);\nend\nend"),
              ElementsAre(HasSubstr("on the host"), kIsKernel));
  EXPECT_THAT(loops("for i = 1:n\nt = y(i, 1);\nfor j = 1:m\ny(i, j) = t + j;\nend\nend"),
              ElementsAre(kIsKernel, HasSubstr("within each thread")));
}

TEST_F(Placement, ElementwiseCodeFuses) {
  EXPECT_EQ(kernels("a = x * s + 1;\nb = sqrt(abs(a));\ny = b - v .* a;"), 1U);
  EXPECT_EQ(kernels("d = x - v;\ny = sum(d .* d, 2);"), 1U);
  EXPECT_EQ(
      kernels(
          "y = zeros(size(x));\nfor j = 1:size(x, 2), for i = 1:size(x, 1), y(i, j) = i; end, end"),
      1U);
  EXPECT_EQ(
      kernels(
          "y = zeros(size(x));\nfor j = 2:size(x, 2), for i = 1:size(x, 1), y(i, j) = i; end, end"),
      2U);
}

TEST_F(Placement, DataStaysOnTheDevice) {
  EXPECT_THAT(source("y = (x - mean(x(:))) / max(v) + v(1);"), Not(HasSubstr("call.read")));
  EXPECT_THAT(source("y = x; if sum(v) > 0, y = -x; end"), HasSubstr("call.read"));
}

TEST_F(Placement, SubscriptsThatAreProvedHaveNoCheck) {
  const std::string loop = "y = v;\nfor i = 2:numel(v) - 1, y(i) = v(i - 1) + v(i + ";
  EXPECT_THAT(source(loop + "1); end"), Not(HasSubstr("out of range")));
  EXPECT_THAT(source(loop + "2); end"), HasSubstr("f.m:3: an index of v is out of range"));
}

TEST_F(Placement, AGuardStandsForACheckOnlyWhereItImpliesIt) {
  const auto is_checked = [&](const std::string& iteration) {
    return source("y = v; n = numel(v);\nfor i = 1:n, k = 2 * i - 4;\n" + iteration +
                  "\nend\nend\nfunction t = first(k, n)\nt = 0; if k < 1 || k > n, return; end\nt "
                  "= 1;")
               .find("an index of v") != std::string::npos;
  };
  for (const char* safe :
       {"if k >= 1 && k <= n, y(i) = v(k); end",
        "if k > 1 && k < n, y(i) = v(k - 1) + v(k + 1); end",
        "if k < 1 || k > n, y(i) = 0; else, y(i) = v(k); end",
        "if k < 1 || k > n, continue; end, y(i) = v(k);",
        "if ~(k < 1), if n >= k, y(i) = v(k); end, end", "y(i) = v(min(max(k, 1), n));"}) {
    EXPECT_FALSE(is_checked(safe)) << safe;
  }
  for (const char* unsafe :
       {"if k >= 0 && k <= n, y(i) = v(k); end", "if k >= 1 && k <= n, y(i) = v(k + 1); end",
        "if k >= 1 || k <= n, y(i) = v(k); end",
        "if k >= 1 && k <= n, y(i) = 0; else, y(i) = v(k); end",
        "if k >= 1 && k <= n, y(i) = 0; end, y(i) = v(k);",
        "if k >= 1 && k <= n, continue; end, y(i) = v(k);",
        "if k < 1 && k > n, continue; end, y(i) = v(k);",
        "if k >= 1 && k <= n, k = k + 1; y(i) = v(k); end",
        "for q = 1:n, if k < 1 || k > n, break; end, end, y(i) = v(k);",
        "t = first(k, n); y(i) = t + v(k);"}) {
    EXPECT_TRUE(is_checked(unsafe)) << unsafe;
  }
  EXPECT_THAT(source("y = v; for i = 1:numel(v), y(i) = 0; end, y(:) = v(1);"),
              HasSubstr("an index of v"));
}

TEST_F(Placement, OnlyIndicesThatAreKnownToBeSmallAreNarrowed) {
  const auto clamped = [&](const std::string& row) {
    return source("r = " + row + ";\ny = v; for i = 1:numel(v), y(i) = r(min(i, end)); end");
  };
  EXPECT_THAT(clamped("x(1, :)"), HasSubstr("int(m)"));
  EXPECT_THAT(clamped("1:s"), Not(HasSubstr("int(count")));
  EXPECT_THAT(clamped("(1:s) + x(1, :)"), HasSubstr("more than 10^9 elements"));
}

TEST_F(Placement, LoopsOverEveryElementNeedNoPassThatFillsIt) {
  const std::string loop = "y = zeros(size(v)); for i = 1:numel(v), ";
  EXPECT_EQ(kernels(loop + "y(i) = v(i); end"), 1);
  EXPECT_EQ(kernels(loop + "if v(i) > 0, y(i) = 1; end, end"), 1);
  EXPECT_EQ(kernels(loop + "if v(i) > 0, y(i) = 1; y(end) = 2; end, end"), 2);
}

TEST_F(Placement, LibrariesAreNamedOnlyWhereTheyAreCalled) {
  EXPECT_THAT(from("y = real(fft((x' * x) \\ x(1, :)'));").libraries,
              ElementsAre("cublas", "cufft", "cusolver"));
  EXPECT_THAT(from("y = v' * v * x;").libraries, ::testing::IsEmpty());
}

}  // namespace
}  // namespace sil::codegen
