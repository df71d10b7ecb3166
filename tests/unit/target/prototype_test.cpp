#include "host/target/prototype.h"

#include <gmock/gmock.h>

#include <random>

namespace sil::target {
namespace {

constexpr std::string_view kSource = R"(#include "f.h"
static void f_helper(int);  /* void f(int) { */
#pragma once
real_T f(const float x_data[],  // Its numbers, f(a, b).
         coder::array<float, 2U> &y)
{ return f(0, 0); })";

TEST(Prototype, IsTheDefinitionsHeadWithoutComments) {
  const std::optional<Prototype> found = prototype_in(kSource, "f");
  ASSERT_TRUE(found);
  EXPECT_THAT(found->text, ::testing::StartsWith("real_T f(const"));
  EXPECT_THAT(found->parameters,
              ::testing::ElementsAre("const float x_data[]", "coder::array<float, 2U> &y"));
  EXPECT_FALSE(prototype_in(kSource, "f_helper"));
}

TEST(Prototype, AVariableIsAtHomeWhereItIsDefined) {
  EXPECT_EQ(mention_of_variable("int a; __constant__ float taps[3];", "taps"), 2);
  EXPECT_EQ(
      mention_of_variable(
          "extern __constant__ float taps[3]; __device__ float f() { return taps[0]; }", "taps"),
      1);
}

TEST(Prototype, Fuzz) {
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string text(kSource);
    for (int edit = 0; edit < 4; ++edit)
      text.replace(random() % text.size(), random() % 9, 1, kSource[random() % kSource.size()]);
    const std::optional<Prototype> found = prototype_in(text, "f");
    ASSERT_TRUE(!found ||
                (found->text.ends_with(')') && found->text.find('\n') == std::string::npos))
        << text;
  }
}

}  // namespace
}  // namespace sil::target
