// The solver by itself, with a function in place of a kernel.
#include "host/guide/solver.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <set>

namespace sil::guide {
namespace {

using Relation = target::Evaluation::Relation;
using Operand = std::function<double(double)>;

// `left(x) RELATION right`, for an x that is an int or a float. It is not evaluated where `left`
// gives NaN.
struct Comparison {
  bool is_whole;
  Operand left;
  Relation relation;
  double right;

  [[nodiscard]] bool holds_at(double x) const {
    const double value = left(x);
    return relation == Relation::equal  ? value == right
           : relation == Relation::less ? value < right
                                        : value > right;
  }

  [[nodiscard]] Solution solved_from(double start) const {
    std::set<Real> runs;
    const auto allowed = [&](Real value) -> Real {
      return is_whole ? std::clamp<Real>(std::round(value), INT32_MIN, INT32_MAX)
                      : static_cast<float>(std::clamp<Real>(value, -FLT_MAX, FLT_MAX));
    };
    const auto read = [&](Real at) -> Reading {
      runs.insert(at);
      const auto x = static_cast<double>(at);
      if (std::isnan(left(x))) return {};
      return {holds_at(x), {{0, 0, relation, is_whole, left(x), right, left(x) - right}}};
    };
    const Solution solution = solve({allowed(start), is_whole, allowed, read}, true);
    EXPECT_LE(runs.size(), 120);
    return solution;
  }
};

TEST(Solver, EndsOnTheBoundaryOfIntegersAndNamesTheValueBeforeIt) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const auto divisor = static_cast<double>(1 + random() % 5000);
    const auto limit = static_cast<double>(2000 + random() % 100000);
    const Comparison comparison{true, [&](double x) { return std::floor(x / divisor); },
                                Relation::greater, limit};
    const Solution solution = comparison.solved_from(static_cast<double>(random() % 1000));
    ASSERT_TRUE(solution.is_reached) << divisor << " " << limit;
    ASSERT_EQ(comparison.left(static_cast<double>(solution.value)), limit + 1);
    if (divisor == 1) {
      ASSERT_EQ(solution.just_short, limit);
    }
  }
  EXPECT_EQ(Comparison(true, std::negate(), Relation::greater, 77).solved_from(5).just_short, -77);
}

TEST(Solver, EndsWellBeyondAThresholdOfFloatsButNotFar) {
  const std::vector<Operand> curves = {
      [](double x) { return x * 0.003; }, [](double x) { return x * x * x; },
      [](double x) { return std::exp(x); }, [](double x) { return std::sqrt(std::fabs(x)); }};
  std::mt19937 random(4);
  for (int round = 0; round < 400; ++round) {
    const double limit = std::ldexp(1 + static_cast<double>(random() % 100) / 100, 5 + round % 20);
    const Comparison comparison{false, curves[round % curves.size()], Relation::greater, limit};
    const Solution solution = comparison.solved_from(static_cast<double>(random() % 16) / 8 - 1);
    ASSERT_TRUE(solution.is_reached) << round;
    const double left = comparison.left(static_cast<double>(solution.value));
    ASSERT_THAT(left / limit, ::testing::AllOf(::testing::Gt(1.00001), ::testing::Lt(16))) << round;
  }
}

TEST(Solver, FindsAWindowBehindAnotherCondition) {
  const auto above_1000 = [](double x) { return x > 1000 ? x : NAN; };
  const Solution solution = Comparison{false, above_1000, Relation::less, 1001}.solved_from(1536);
  ASSERT_TRUE(solution.is_reached);
  EXPECT_THAT(solution.value, ::testing::AllOf(::testing::Gt(1000.01), ::testing::Lt(1000.99)));
}

TEST(Solver, FindsTheBottomOfASquareAndTheBitsOfAnXor) {
  const auto square = [](double x) { return x * x; };
  EXPECT_TRUE((Comparison{false, square, Relation::less, 1e-30}.solved_from(1).is_reached));
  const auto scrambled = [](double x) { return (static_cast<int>(x) ^ 0x5a5a5a5a) >> 4; };
  for (const double tag : {0x123456, -0x654321})
    EXPECT_TRUE((Comparison{true, scrambled, Relation::equal, tag}.solved_from(9).is_reached));
}

TEST(Solver, RefusesAnEqualityOfFloatsThatOnlyRoundingMakes) {
  const auto times_ten = [](double x) { return static_cast<float>(x) * 10.0F; };
  EXPECT_EQ((Comparison{false, times_ten, Relation::equal, 25}.solved_from(1).value), 2.5);
  EXPECT_FALSE((Comparison{false, times_ten, Relation::equal, 1}.solved_from(1).is_reached));
}

TEST(Solver, GivesTheNearestValueWhereThereIsNoSolution) {
  const auto capped = [](double x) { return std::min(x, 50.0); };
  const Solution solution = Comparison{true, capped, Relation::greater, 60}.solved_from(1);
  EXPECT_FALSE(solution.is_reached);
  EXPECT_GE(solution.value, 50);
}

}  // namespace
}  // namespace sil::guide
