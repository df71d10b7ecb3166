#include "common/cxx/pruning.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "common/cxx/tokens.h"

namespace sil::cxx {
namespace {

Origin by_name(const std::string& file) {
  if (file == "root") return Origin::root;
  return file == "user" ? Origin::prunable : Origin::foreign;
}

std::string unit_of(const std::string& code) {
  return "# 1 \"system\"\nvoid gone();\n# 1 \"user\"\n" + code +
         "\n# 1 \"root\"\nauto p = &wanted;";
}

// What is left of the user's code, on one line.
std::string left_of(const std::string& code) {
  const std::string unit = unit_of(code);
  const std::string pruned = without_unreached(unit, by_name).value_or(unit);
  EXPECT_EQ(std::ranges::count(pruned, '\n'), std::ranges::count(unit, '\n'));
  const Tokens tokens = tokenize(pruned);
  return tokens.spelling({5, tokens.code.size() - 6});
}

TEST(Pruning, WhatIsReachedStaysWithAllItsOverloads) {
  const std::string kept =
      "int limit = 3, other; int f(int); int f(float) { return limit; } void wanted() { f(1); }";
  EXPECT_EQ(left_of(kept), kept);
  EXPECT_FALSE(without_unreached(unit_of(kept), by_name));
  EXPECT_EQ(
      left_of("void gone() { k<<<1, 1>>>(); }\n" + kept + " int main() try {} catch (...) {}"),
      kept);
}

TEST(Pruning, TypesAreReachedByAnyOfTheirNames) {
  const std::string kept =
      "typedef struct { int a; } Pair; enum { kOne, kTwo = 2 }; typedef void (*Call)(int); "
      "using Real = float; template <class T> struct Box { T v; }; "
      "template <> struct Box<int> {}; void wanted(Pair, Call, Box<Real> = {kTwo}) {}";
  EXPECT_EQ(left_of("struct Context { cublasHandle_t blas; } context; " + kept), kept);
}

TEST(Pruning, ScopesStayAndOperatorsFollowTheirTypes) {
  EXPECT_EQ(left_of("namespace a { extern \"C\" { void gone() {} } struct P {}; struct Q {}; "
                    "P operator+(P p, P q) { return p; } Q operator-(Q q) { return q; } } "
                    "using namespace a; void wanted(P) {}"),
            "namespace a { extern \"C\" { } struct P {}; P operator+(P p, P q) { return p; } } "
            "using namespace a; void wanted(P) {}");
}

TEST(Pruning, APragmaGoesWithItsFunction) {
  const std::string unit =
      unit_of("void gone() {\n#pragma GCC unroll 2\nfor (;;); } void wanted();");
  EXPECT_THAT(without_unreached(unit, by_name).value_or("unroll"),
              ::testing::Not(::testing::HasSubstr("unroll")));
}

TEST(Pruning, AnyTextKeepsItsLength) {
  const std::vector<std::string> parts = {
      "namespace", "extern", "\"C\"",    "{",     "}",      "(",     ")",
      ";",         "=",      ",",        "<",     ">",      "*",     "enum",
      "wanted",    "a",      "operator", "catch", "struct", "using", "\n#pragma x\n",
      "R\"(\n)\""};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string code;
    for (unsigned left = random() % 30; left > 0; --left)
      code += parts[random() % parts.size()] + " ";
    const std::string unit = unit_of(code);
    ASSERT_EQ(without_unreached(unit, by_name).value_or(unit).size(), unit.size()) << code;
  }
}

}  // namespace
}  // namespace sil::cxx
