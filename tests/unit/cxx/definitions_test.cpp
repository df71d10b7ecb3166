#include "common/cxx/definitions.h"

#include <gmock/gmock.h>

#include <random>

namespace sil::cxx {
namespace {

using ::testing::ElementsAre;

constexpr std::string_view kSource = R"(#include "f.h"
static void f_helper(int);  /* void f(int) { */
const char* pattern = "logs/*.txt; void f() {";
#pragma once
real_T f(const float x_data[],  // Its numbers, f(a, b).
         coder::array<float, 2U> &y)
{ return f(0, 0); })";

TEST(Definitions, APrototypeIsTheHeadWithoutComments) {
  const std::optional<Prototype> found = prototype_of(tokenize(kSource), "f");
  ASSERT_TRUE(found);
  EXPECT_EQ(found->text, "real_T f(const float x_data[], coder::array<float, 2U> &y)");
  EXPECT_THAT(found->parameters, ElementsAre("const float x_data[]", "coder::array<float, 2U> &y"));
  EXPECT_FALSE(prototype_of(tokenize(kSource), "f_helper"));
  EXPECT_THAT(prototype_of(tokenize("void g() {}"), "g")->parameters, ElementsAre());
}

TEST(Definitions, ADefinitionIsToldFromAMention) {
  const auto mention = [](std::string_view text, std::string_view name) {
    return mention_of_function(tokenize(text), name);
  };
  EXPECT_EQ(mention("void f(int (*g)(int)) noexcept(true)\n{", "ns::f<float>"), Mention::defined);
  EXPECT_EQ(mention("void f(); int g() { if (f()) {} }", "f"), Mention::named);
  EXPECT_EQ(mention("void ff() {} /* void f() {} */ auto s = \"f() {\";", "f"), Mention::none);
}

TEST(Definitions, AVariableIsAtHomeWhereItIsDefined) {
  const auto mention = [](std::string_view text) {
    return mention_of_variable(tokenize(text), "taps");
  };
  EXPECT_EQ(mention("int a; __constant__ float taps[3];"), Mention::defined);
  EXPECT_EQ(mention("extern __constant__ float taps[3]; __device__ float f() { return taps[0]; }"),
            Mention::named);
  EXPECT_EQ(mention("__device__ float f(float* taps);"), Mention::named);
}

TEST(Definitions, IncludesAreFoundHoweverTheyAreSpaced) {
  const std::string text =
      "\xEF\xBB\xBF#include \"a.h\"\r\n  #\tinclude<b/c.h> // x\n#include M\n"
      "/*\n#include \"old.h\"\n*/ int include;\n#include \"open";
  std::vector<std::string_view> found;
  for (const Include& include : tokenize(text).includes) {
    EXPECT_EQ(text.substr(include.offset, include.text.size()), include.text);
    found.push_back(include.text);
  }
  EXPECT_THAT(found, ElementsAre("\"a.h\"", "<b/c.h>"));
}

TEST(Definitions, Fuzz) {
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string text(kSource);
    for (int edit = 0; edit < 4; ++edit)
      text.replace(random() % text.size(), random() % 9, 1, kSource[random() % kSource.size()]);
    const Tokens tokens = tokenize(text);
    ASSERT_EQ(prototype_of(tokens, "f").has_value(),
              mention_of_function(tokens, "f") == Mention::defined)
        << text;
    ASSERT_NE(mention_of_variable(tokens, "f"), Mention::defined) << text;
    for (const Include& include : tokens.includes) ASSERT_GE(include.text.size(), 2) << text;
  }
}

}  // namespace
}  // namespace sil::cxx
