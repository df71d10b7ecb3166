// It runs in its own folder. Suite.wrong_gain must fail.
#include <gtest/gtest-spi.h>
#include <silpil/gtest.h>

namespace {

using silpil::Gives;
using silpil::HasFinding;
using silpil::in;
using silpil::out;
using ::testing::ElementsAre;
using ::testing::Not;
using Floats = std::vector<float>;

silpil::Options options() {
  silpil::Options options;
  options.include = {"include"};
  options.defines = {"GAIN=3", "BLOCK=64"};
  return options;
}

silpil::Function kernel(const std::string& name, std::size_t threads) {
  return silpil::kernel(name, "kernels.cu").with(options()).grid(1).block(threads);
}

SIL_TESTS(Suite, "suites", options());

TEST(Call, GivesOutputsToAnyMatcher) {
  const silpil::Result result = kernel("amplify", 32)(3, in(Floats{1, 2, 0.1F}), out<float>(3));
  EXPECT_THAT(result, silpil::RunsCleanly());
  EXPECT_THAT(result.output<float>(), ElementsAre(3, 6, 3 * 0.1F));
  EXPECT_THROW(static_cast<void>(result.output<int>()), std::runtime_error);
}

TEST(Call, IsComparedWithinTheDerivedAllowance) {
  const silpil::Result result = kernel("amplify", 32)(2, in(Floats{1.7F, 0.1F}), out<float>(2));
  EXPECT_THAT(result, Gives(std::vector{5.1, 0.3}));
  EXPECT_THAT(result, Not(Gives(std::vector{5.1, 0.3001})));
  EXPECT_THAT(result, Not(Gives(std::vector{5.1})));
  EXPECT_THAT(result, silpil::MatchesReference("reference.cpp:amplify"));
}

TEST(Call, WithRightNumbersButAStrayAccessMatchesNothing) {
  const silpil::Result result = kernel("amplify", 32)(3, in(Floats{1, 2}), out<float>(2));
  EXPECT_THAT(result, HasFinding("out-of-bounds"));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(result, testing::Not(HasFinding("out_of_bounds"))),
                          "has no finding called");
  EXPECT_THAT(result, Not(Gives(Floats{3, 6})));
  EXPECT_THROW(static_cast<void>(result.output<float>()), std::runtime_error);
}

TEST(Call, KeepsEveryBitOfItsScalars) {
  const std::uint64_t large = ~std::uint64_t{0} - 1;
  const double third = 1.0 / 3;
  const auto result = kernel("offset", 1)(
      large, third, silpil::inout(std::vector<std::uint64_t>{1}), out<double>(1));
  EXPECT_THAT(result.output<std::uint64_t>(0), ElementsAre(large + 1));
  EXPECT_THAT(result.output<double>(1), ElementsAre(third));
}

TEST(Call, TakesAnEntryWithItsStreamAndResult) {
  const auto amplify = silpil::entry("amplify_on", {"kernels.cu"})
                           .with(options())
                           .set("memory", "'device'")
                           .returns<int>();
  const auto result = amplify(2, in(Floats{1, 2}), out<float>(2), silpil::stream());
  EXPECT_THAT(result, Gives(Floats{3, 6}, std::vector{2}));
  EXPECT_THAT(result.output<int>(1), ElementsAre(2));
}

TEST(Call, WithAMistakeInItsKeysIsAnError) {
  const auto result = kernel("amplify", 1).set("gird", "1")(1, in(Floats{1}), out<float>(1));
  EXPECT_EQ(result.verdict, silpil::Outcome::Verdict::error);
  EXPECT_THAT(result.report, ::testing::HasSubstr("unknown key \"gird\""));
}

TEST(Call, OnATargetThatIsNotThereIsAnError) {
  const auto result =
      kernel("amplify", 1).on(silpil::Target::board("none"))(1, in(Floats{1}), out<float>(1));
  EXPECT_EQ(result.verdict, silpil::Outcome::Verdict::error);
  EXPECT_THAT(result.report, ::testing::HasSubstr("there is no board none"));
}

}  // namespace
