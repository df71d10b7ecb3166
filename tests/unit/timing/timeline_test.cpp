#include "host/timing/timeline.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace sil::timing {
namespace {

using Span = v1::Timeline::Span;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Of a call that takes 1000 us. Spans must be added by their start.
class Recording : public ::testing::Test {
 protected:
  Recording() {
    recorded_.set_multiprocessors(16);
    add(Span::FUNCTION, 0, 1000);
  }

  Span& add(Span::Kind kind, std::int64_t from_us, std::int64_t to_us, const char* name = "") {
    Span& span = *recorded_.add_spans();
    span.set_kind(kind);
    span.set_name(name);
    span.set_start(from_us * 1000);
    span.set_end(to_us * 1000);
    span.set_blocks(16);
    span.set_correlation(recorded_.spans_size());
    return span;
  }

  void copy(Span::Direction direction, std::int64_t from_us, std::int64_t to_us, int address) {
    Span& span = add(Span::COPY, from_us, to_us);
    span.set_direction(direction);
    span.set_host_address(address);
    span.set_bytes(100);
  }

  std::vector<std::string> bottlenecks() const {
    std::vector<std::string> kinds;
    for (const auto& each : timeline_of(recorded_).bottlenecks) kinds.push_back(each.kind);
    return kinds;
  }

  v1::Timeline recorded_;
};

TEST_F(Recording, ABusyGpuHasNoBottleneck) {
  add(Span::KERNEL, 10, 990);
  copy(Span::TO_DEVICE, 20, 500, 1000);
  add(Span::CUDA_CALL, 30, 995, "cudaFree");
  EXPECT_THAT(bottlenecks(), IsEmpty());
}

TEST_F(Recording, CopiesAndAllocationAreNamedByTheirCost) {
  add(Span::CUDA_CALL, 0, 250, "cudaMalloc");
  copy(Span::TO_DEVICE, 250, 700, 1000);
  add(Span::KERNEL, 700, 1000);
  EXPECT_THAT(bottlenecks(), ElementsAre("copies", "allocation"));
}

TEST_F(Recording, OnlyTheSameBytesDownAndUpAreARoundTrip) {
  add(Span::KERNEL, 0, 950);
  copy(Span::TO_DEVICE, 950, 960, 1000);
  copy(Span::TO_HOST, 960, 970, 1000);
  copy(Span::TO_DEVICE, 970, 980, 1100);
  EXPECT_THAT(bottlenecks(), IsEmpty());
  copy(Span::TO_DEVICE, 980, 990, 1050);
  EXPECT_THAT(bottlenecks(), ElementsAre("round-trip"));
}

TEST_F(Recording, IdlenessAndSmallLaunchesAreNamed) {
  add(Span::KERNEL, 0, 100).set_blocks(15);
  EXPECT_THAT(bottlenecks(), ElementsAre("idle-gpu", "small-launches"));
}

TEST_F(Recording, WhatFollowsACutIsNotTakenForIdleness) {
  add(Span::KERNEL, 0, 100);
  add(Span::KERNEL, 100, 200);
  recorded_.set_is_cut(true);
  EXPECT_THAT(bottlenecks(), IsEmpty());
}

TEST_F(Recording, ARangeIsRepeatedOverTheWorkThatItQueued) {
  add(Span::NVTX_RANGE, 5, 20, "stage");
  const auto within = add(Span::CUDA_CALL, 10, 15).correlation();
  const auto after = add(Span::CUDA_CALL, 25, 30).correlation();
  add(Span::KERNEL, 100, 300).set_correlation(within);
  add(Span::KERNEL, 300, 400).set_correlation(after);
  std::vector<std::tuple<std::string, double, double>> ranges;
  for (const Timeline::Span& span : timeline_of(recorded_).spans) {
    if (span.name == "stage") ranges.emplace_back(span.row, span.start, span.seconds);
  }
  EXPECT_THAT(ranges, ElementsAre(std::tuple("CPU thread 1", 5e-6, 15e-6),
                                  std::tuple("GPU stream 1 NVTX", 100e-6, 200e-6)));
}

TEST_F(Recording, SpansOfARowAlwaysNest) {
  std::mt19937 random(3);
  for (int start = 0; start < 900; start += 3) add(Span::NVTX_RANGE, start, start + random() % 40);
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
