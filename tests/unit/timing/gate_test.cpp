#include "host/timing/gate.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "common/numbers/statistics.h"
#include "host/support/input_error.h"
#include "host/timing/samples.h"

namespace sil::timing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

const Method kByCupti{timer::kCupti, "warm"};

CaseResult taking(double microseconds, double uncertainty = 0) {
  return {
      .id = "c",
      .sampled = Sampled{
          {.median = microseconds / 1e6, .uncertainty = uncertainty / 1e6}, std::nullopt, 2000}};
}

bool is_slower(const CaseResult& before, const CaseResult& now, const Method& method = kByCupti,
               double threshold = kDefaultThreshold) {
  return slowdown_of(before, now, method, threshold).has_value();
}

// The case is as each of `readings` in turn. All must be used.
std::vector<Finding> judged(const CaseResult& before, std::vector<CaseResult> readings,
                            bool is_shared = false) {
  CaseResult now = readings[0];
  std::size_t next = 1;
  auto findings =
      judge_times({{&before, &now}}, kByCupti, kDefaultThreshold, [&](const CasePairs& due) {
        now = readings.at(next++);
        return is_shared ? due : CasePairs();
      });
  EXPECT_EQ(next, readings.size());
  EXPECT_EQ(now.verdict, findings.empty() ? Verdict::pass : verdict_of(findings[0].kind));
  return findings;
}

TEST(Samples, AreSummedUpByRank) {
  std::vector<float> seconds(200);
  std::iota(seconds.begin(), seconds.end(), 1);
  std::shuffle(seconds.begin(), seconds.end(), std::mt19937(1));
  const Estimate estimate = estimate_of(seconds);
  EXPECT_THAT(
      std::tuple(estimate.samples, estimate.median, estimate.spread, estimate.p99, estimate.worst),
      ::testing::FieldsAre(200, 100, 100, 198, 200));
}

TEST(Samples, AreStableDespiteOutliersButNotWhileTheyDrift) {
  std::mt19937 random(2);
  std::normal_distribution<float> noise(100e-6, 1e-6);
  std::vector<float> steady;
  std::vector<float> drifting;
  for (int i = 0; i < 1000; ++i) {
    steady.push_back(i % 50 == 0 ? 1 : noise(random));
    drifting.push_back(noise(random) * (1 + i / 20'000.0F));
  }
  EXPECT_TRUE(is_stable(steady));
  EXPECT_FALSE(is_stable(drifting));
}

TEST(Samples, AreFlaggedByWhatTheMachineDid) {
  Samples samples{.calls = std::vector<float>(20, 1e-3)};
  samples.first_mhz = 1300;
  samples.last_mhz = 1300;
  const Conditions idle{.power_mode = "P8"};
  EXPECT_THAT(summary_of(samples, idle, std::vector<Conditions>{{.power_mode = "P0"}}).flags,
              IsEmpty());
  samples.last_mhz = 900;
  const std::vector<Conditions> during = {{.power_mode = "MAXN", .throttled_by = {"temperature"}},
                                          {.power_mode = "15W"}};
  EXPECT_THAT(
      summary_of(samples, during[0], during).flags,
      ElementsAre("the GPU's clock changed", "the power mode changed", "throttled by temperature"));
}

TEST(Gate, NeedsBothTheThresholdAndMoreThanNoise) {
  EXPECT_TRUE(is_slower(taking(20), taking(20.6)));
  EXPECT_FALSE(is_slower(taking(20), taking(20.3)));
  EXPECT_FALSE(is_slower(taking(20), taking(10)));
  EXPECT_FALSE(is_slower(taking(20), taking(21), kByCupti, 0.1));
  EXPECT_FALSE(is_slower(taking(20, 0.3), taking(21)));
  EXPECT_FALSE(is_slower(taking(20), taking(21, 0.3)));
  // A few ticks of the GPU's timer.
  EXPECT_FALSE(is_slower(taking(1), taking(1.1)));
  EXPECT_FALSE(is_slower(taking(100), taking(110), {timer::kWallClock, "warm"}));
  EXPECT_FALSE(is_slower(taking(1), taking(1000), {timer::kEmulation, "warm"}));
}

TEST(Gate, SeesAnEntrysKernelsThroughTheNoiseOfItsHost) {
  const auto entry = [](double whole, double kernels) {
    CaseResult result = taking(whole);
    result.sampled->kernels = taking(kernels).sampled->call;
    return result;
  };
  const Method method{timer::kWallClock, "warm"};
  EXPECT_TRUE(is_slower(entry(500, 20), entry(495, 21), method));
  EXPECT_TRUE(is_slower(entry(500, 20), entry(900, 20), method));
  EXPECT_FALSE(is_slower(entry(500, 20), entry(100, 60), method));
}

TEST(Gate, ASlowdownMustShowInEachFreshProcess) {
  EXPECT_THAT(judged(taking(20), {taking(20)}), IsEmpty());
  EXPECT_THAT(judged(taking(20), {taking(30), taking(20)}), IsEmpty());
  EXPECT_THAT(judged(taking(20), {taking(30), taking(30), taking(20)}), IsEmpty());
  const Finding slower = judged(taking(20), {taking(30), taking(30), taking(22)}).at(0);
  EXPECT_EQ(slower.kind, FindingKind::slower);
  EXPECT_THAT(slower.message, HasSubstr("22.0 us, against 20.0 us in the baseline: 10.0% slower"));
}

TEST(Gate, WhatTheMachineMayExplainIsNeitherSlowerNorAPass) {
  const auto kind_of = [](const CaseResult& before, const CaseResult& now, bool is_shared = false) {
    return judged(before, std::vector(is_shared ? 7 : 3, now), is_shared).at(0).kind;
  };
  CaseResult now = taking(22);
  EXPECT_EQ(kind_of(taking(20), now, true), FindingKind::inconclusive);
  now.sampled->gpu_mhz = 1800;
  EXPECT_EQ(kind_of(taking(20), now), FindingKind::inconclusive);
  EXPECT_EQ(kind_of(taking(15), now), FindingKind::slower);
  now.sampled->flags = {"throttled by power limit"};
  CaseResult before = taking(15);
  EXPECT_EQ(kind_of(before, now), FindingKind::inconclusive);
  before.sampled->flags = now.sampled->flags;
  EXPECT_EQ(kind_of(before, now), FindingKind::slower);
}

TEST(Baseline, RefusesAnotherDeviceOrPowerMode) {
  const TargetInfo orin{
      .kind = "gpu", .name = "Orin", .architecture = "sm_87", .conditions = {.power_mode = "15W"}};
  const Baseline baseline({{.target = orin}}, "b.json", {});
  const auto expect_refusal = [&](const TargetInfo& target, const char* cause) {
    EXPECT_THAT([&] { baseline.check(target); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  TargetInfo now = orin;
  now.conditions.gpu_mhz = 306;
  EXPECT_NO_THROW(baseline.check(now));
  now.conditions.gpu_min_mhz = now.conditions.gpu_max_mhz = 612;
  expect_refusal(now, "(15W) than the target's (15W, clocks locked at 612 MHz)");
  now.conditions = {.power_mode = "MAXN"};
  expect_refusal(now, "another power mode");
  expect_refusal({"gpu", "Xavier", "sm_72"}, "another device");
  expect_refusal({"cpu", "CPU emulation", "aarch64"}, "the target is the CPU target");
}

TEST(Baseline, FindsTheRunOfTheBoardAndTheTestOfTheSuite) {
  const std::vector<RunResult> runs = {
      {.target = {.board = "a"}},
      {.target = {.board = "b"},
       .tests = {
           {"x/sil.toml", 1, "twice"}, {"y/sil.toml", 2, "twice"}, {"y/sil.toml", 3, "once"}}}};
  EXPECT_THROW(Baseline(runs, "b.json", {"c"}), InputError);
  const Baseline baseline(runs, "b.json", {"b"});
  EXPECT_EQ(baseline.find("./y/sil.toml", "twice")->line, 2);
  EXPECT_EQ(baseline.find("z/sil.toml", "twice"), nullptr);
  EXPECT_EQ(baseline.find("../y/sil.toml", "once")->line, 3);
  EXPECT_EQ(Baseline(runs, "b.json", {"b", 0, {"once", "once"}}).find("z/sil.toml", "once"),
            nullptr);
}

TEST(Baseline, NotesErrorsThatGrewButNotThoseThatComeAndGo) {
  const auto with_errors = [](const std::vector<double>& errors) {
    TestResult test;
    for (const double error : errors) {
      test.cases.push_back({.id = std::to_string(test.cases.size()),
                            .outputs = {{"y", Element{{}, error, 0.0, 100}, error / 100}}});
    }
    return test;
  };
  const auto notes = [&](const std::vector<double>& errors, bool has_same_inputs = true) {
    TestResult now = with_errors(errors);
    set_beside(with_errors({1, 1, 2}), has_same_inputs, now);
    return now.notes;
  };
  EXPECT_THAT(notes({1, 3, 30}), ElementsAre(HasSubstr("from 2% to 30% of its allowance")));
  EXPECT_THAT(notes({1, 3, 30}, false), IsEmpty());
  EXPECT_THAT(notes({1, 1, 3}), IsEmpty());
  EXPECT_THAT(notes({0.1, 1, 30}), IsEmpty());
}

TEST(Baseline, NamesWhatChangedInAKernel) {
  const TestResult before{.kernels = {{"k", 256, 32, 0, 0, 1}, {"same", 64, 16, 0, 0, 1}}};
  const TestResult now{.kernels = {{"k", 256, 96, 40, 0, 0.25, 24}, before.kernels[1]}};
  EXPECT_THAT(changes_between(before, now),
              ElementsAre(AllOf(HasSubstr("k has 96 registers and spills of 24 bytes, 40 bytes"),
                                HasSubstr("it had 32"))));
}

}  // namespace
}  // namespace sil::timing
