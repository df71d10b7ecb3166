#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "host/shards/dealing.h"
#include "host/shards/merging.h"
#include "host/support/input_error.h"

namespace sil::shards {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Dealing, LeavesNoShardBehindByMoreThanOneTest) {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::vector<double> seconds(1 + random() % 40);
    for (double& each : seconds) each = std::exp2(random() % 10);
    const unsigned count = 1 + random() % 12;
    std::vector<double> loads(count);
    std::vector<double> shortest(count, INFINITY);
    const std::vector<unsigned> shards = deal(seconds, count);
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      loads.at(shards[i]) += seconds[i];
      shortest[shards[i]] = std::min(shortest[shards[i]], seconds[i]);
    }
    const double least = *std::min_element(loads.begin(), loads.end());
    for (unsigned shard = 0; shard < count; ++shard)
      EXPECT_LE(loads[shard] - least, shortest[shard]);
  }
}

class Merging : public ::testing::Test {
 protected:
  Merging() {
    for (const unsigned index : {3U, 1U, 2U}) {
      const RunResult run{.target = {"gpu", "Orin", "sm_87"},
                          .tests = {{"sil.toml", index, "t"}},
                          .shard = Shard{index, 3, 3, "plan"}};
      parts_.push_back({std::to_string(index) + ".json", {run}});
    }
  }

  void expect_refusal(const std::string& words) const {
    EXPECT_THAT([&] { merge(parts_); }, ThrowsMessage<InputError>(HasSubstr(words)));
  }

  RunResult& third() { return parts_[0].runs[0]; }

  std::vector<Part> parts_;
};

TEST_F(Merging, PutsTestsInTheOrderOfTheirSuites) {
  const RunResult whole = merge(parts_).at(0);
  EXPECT_TRUE(whole.complete);
  EXPECT_FALSE(whole.shard);
  for (unsigned i = 0; i < 3; ++i) EXPECT_EQ(whole.tests.at(i).line, i + 1);
}

TEST_F(Merging, IsIncompleteIfAShardIs) {
  third() = {.complete = false, .problem = "no board", .target_lost = true, .shard = Shard{3, 3}};
  const RunResult whole = merge(parts_).at(0);
  EXPECT_FALSE(whole.complete);
  EXPECT_TRUE(whole.target_lost);
  EXPECT_EQ(whole.problem, "shard 3: no board");
}

TEST_F(Merging, RefusesAnotherDevice) {
  third().target = {"cpu", "CPU emulation", "aarch64"};
  expect_refusal("1.json is from Orin (sm_87) and 3.json from CPU emulation");
}

TEST_F(Merging, RefusesAnotherPowerModeOnlyForTimedRuns) {
  third().target.conditions.power_mode = "15W";
  EXPECT_TRUE(merge(parts_).at(0).complete);
  third().tests[0].method.cache = "warm";
  expect_refusal("at 15W");
}

TEST_F(Merging, RefusesAShardThatHasLostATest) {
  third().tests.clear();
  expect_refusal("hold 2 tests, but their run had 3");
}

TEST_F(Merging, RefusesAnotherCountAndWhatIsNoShard) {
  third().shard->count = 4;
  expect_refusal("3.json is one of 4");
  third().shard.reset();
  expect_refusal("3.json is not of a shard");
}

}  // namespace
}  // namespace sil::shards
