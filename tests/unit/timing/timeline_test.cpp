#include "host/timing/timeline.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace sil::timing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Of a call that takes 1000 us. Spans must be added by their start.
class Recording : public ::testing::Test {
 protected:
  Recording() {
    recorded_.multiprocessors = 16;
    add(Activity::Kind::function, 0, 1000);
  }

  Activity& add(Activity::Kind kind, std::int64_t from_us, std::int64_t to_us,
                const char* name = "") {
    Activity& span = recorded_.spans.emplace_back();
    span.kind = kind;
    span.name = name;
    span.start = from_us * 1000;
    span.end = to_us * 1000;
    span.blocks = 16;
    span.correlation = recorded_.spans.size();
    return span;
  }

  void copy(Activity::Direction direction, std::int64_t from_us, std::int64_t to_us, int address) {
    Activity& span = add(Activity::Kind::copy, from_us, to_us);
    span.direction = direction;
    span.host_address = address;
    span.bytes = 100;
  }

  std::vector<std::string> bottlenecks() const {
    std::vector<std::string> kinds;
    for (const auto& each : timeline_of(recorded_).bottlenecks) kinds.push_back(each.kind);
    return kinds;
  }

  Trace recorded_;
};

TEST_F(Recording, ABusyGpuHasNoBottleneck) {
  add(Activity::Kind::kernel, 10, 990);
  copy(Activity::Direction::to_device, 20, 500, 1000);
  add(Activity::Kind::cuda_call, 30, 995, "cudaFree");
  EXPECT_THAT(bottlenecks(), IsEmpty());
}

TEST_F(Recording, CopiesAndAllocationAreNamedByTheirCost) {
  add(Activity::Kind::cuda_call, 0, 250, "cudaMalloc");
  copy(Activity::Direction::to_device, 250, 700, 1000);
  add(Activity::Kind::kernel, 700, 1000);
  EXPECT_THAT(bottlenecks(), ElementsAre("copies", "allocation"));
}

TEST_F(Recording, OnlyTheSameBytesDownAndUpAreARoundTrip) {
  add(Activity::Kind::kernel, 0, 950);
  copy(Activity::Direction::to_device, 950, 960, 1000);
  copy(Activity::Direction::to_host, 960, 970, 1000);
  copy(Activity::Direction::to_device, 970, 980, 1100);
  EXPECT_THAT(bottlenecks(), IsEmpty());
  copy(Activity::Direction::to_device, 980, 990, 1050);
  EXPECT_THAT(bottlenecks(), ElementsAre("round-trip"));
}

TEST_F(Recording, IdlenessAndSmallLaunchesAreNamed) {
  add(Activity::Kind::kernel, 0, 100).blocks = 15;
  EXPECT_THAT(bottlenecks(), ElementsAre("idle-gpu", "small-launches"));
}

TEST_F(Recording, WhatFollowsACutIsNotTakenForIdleness) {
  add(Activity::Kind::kernel, 0, 100);
  add(Activity::Kind::kernel, 100, 200);
  recorded_.is_cut = true;
  EXPECT_THAT(bottlenecks(), IsEmpty());
}

TEST_F(Recording, ARangeIsRepeatedOverTheWorkThatItQueued) {
  add(Activity::Kind::nvtx_range, 5, 20, "stage");
  const auto within = add(Activity::Kind::cuda_call, 10, 15).correlation;
  const auto after = add(Activity::Kind::cuda_call, 25, 30).correlation;
  add(Activity::Kind::kernel, 100, 300).correlation = within;
  add(Activity::Kind::kernel, 300, 400).correlation = after;
  std::vector<std::tuple<std::string, double, double>> ranges;
  for (const Timeline::Span& span : timeline_of(recorded_).spans) {
    if (span.name == "stage") ranges.emplace_back(span.row, span.start, span.seconds);
  }
  EXPECT_THAT(ranges, ElementsAre(std::tuple("CPU thread 1", 5e-6, 15e-6),
                                  std::tuple("GPU stream 1 NVTX", 100e-6, 200e-6)));
}

TEST_F(Recording, SpansOfARowAlwaysNest) {
  std::mt19937 random(3);
  for (int start = 0; start < 900; start += 3)
    add(Activity::Kind::nvtx_range, start, start + random() % 40);
  const std::vector<Timeline::Span> spans = timeline_of(recorded_).spans;
  ASSERT_EQ(spans.size(), 301);
  const auto end_of = [](const Timeline::Span& span) { return span.start + span.seconds; };
  for (auto outer = spans.begin(); outer != spans.end(); ++outer) {
    for (auto inner = outer + 1; inner != spans.end(); ++inner) {
      if (inner->row != outer->row || inner->start >= end_of(*outer) - 1e-12) continue;
      EXPECT_LE(end_of(*inner), end_of(*outer) + 1e-12);
    }
  }
}

}  // namespace
}  // namespace sil::timing
