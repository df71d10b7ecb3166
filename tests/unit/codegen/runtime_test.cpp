// The runtime, as a plain C++ compiler builds it.
#include <gmock/gmock.h>

#include <random>

#include "codegen/runtime/ml_accumulate.cuh"
#include "codegen/runtime/ml_foreign.cuh"
#include "codegen/runtime/ml_library.cuh"
#include "codegen/runtime/ml_multiply.cuh"
#include "codegen/runtime/ml_reduce.cuh"

namespace {

TEST(Runtime, AGridIsOneThatCudaTakesAndItsThreadsArraysFit) {
  std::mt19937 random(1);
  const auto count = [&] { return random() % 8 == 0 ? NAN : std::exp2(random() % 45) - 2; };
  for (int round = 0; round < 5000; ++round) {
    const double own_bytes = random() % 2 == 0 ? 0 : std::exp2(random() % 28);
    const ml::Grid grid(count(), count(), count(), random() % 2 == 0 ? 1 : ml::kTile, own_bytes);
    ASSERT_GE(grid.size(), 1);
    ASSERT_LE(grid.threads.x * grid.threads.y, ml::kThreadsPerBlock);
    ASSERT_LE(std::max(grid.blocks.y, grid.blocks.z), 65535U);
    ASSERT_LT(1.0 * grid.blocks.x * grid.threads.x, 0x1p32);
    ASSERT_LE(grid.size() * own_bytes, 0x1p28);
  }
}

TEST(Runtime, ARangeEndsAtItsLimitDespiteRounding) {
  for (ml::Index steps = 1; steps < 3000; ++steps) {
    for (const double step : {0.1, -0.01, 1.0 / 3}) {
      const double limit = 3.0 * steps / (3 / step);
      ASSERT_EQ(ml::range_count(0.0, step, limit), steps + 1) << step;
      ASSERT_EQ(ml::range_count(0.0, step, limit - step / 1000), steps);
      ASSERT_LE(std::abs(ml::range_element(0.0, step, limit, steps)), std::abs(limit));
    }
  }
}

TEST(Runtime, APartFitsOnlyWhatHasItsSizesInOrder) {
  EXPECT_TRUE(ml::fits(2, 3, 1, 1, 2, 3));
  EXPECT_TRUE(ml::fits(1, 4, 1, 4, 1, 1));
  EXPECT_FALSE(ml::fits(2, 3, 1, 3, 2, 1));
  EXPECT_FALSE(ml::fits(6, 1, 1, 3, 2, 1));
  EXPECT_FALSE(ml::fits(2, 2, 2, 2, 4, 1));
}

}  // namespace
