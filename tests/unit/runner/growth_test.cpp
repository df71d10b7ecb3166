#include "host/examine/growth.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <random>

namespace sil::examine {
namespace {

constexpr std::uint64_t kDeviceBytes = std::uint64_t{16} << 30;

struct Searched {
  Growth::State state;
  std::uint64_t calls;
};

// `held_after` gives the number of buffers after so many calls.
Searched search(const std::function<std::uint64_t(std::uint64_t)>& held_after,
                std::uint64_t bytes_each = 16, std::uint64_t pause = 0) {
  Growth growth(1, pause, kDeviceBytes);
  std::uint64_t most = held_after(0);
  while (growth.state({}) == Growth::State::unknown) {
    for (std::uint64_t runs = growth.runs_wanted(); runs > 0; --runs) {
      const std::uint64_t held = held_after(growth.calls() + 1);
      std::vector<target::Holding> grown;
      if (held > most) grown.push_back({"device buffers", held, held * bytes_each});
      most = std::max(most, held);
      growth.add_run(grown);
    }
  }
  return {growth.state({}), growth.calls()};
}

TEST(Growth, ARingOrABatchStopsSoonAfterItIsFull) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::uint64_t slots = 1 + random() % 3000;
    const Searched ring = search([&](std::uint64_t calls) { return std::min(calls, slots); });
    EXPECT_EQ(ring.state, Growth::State::stopped) << slots;
    EXPECT_LE(ring.calls, slots + slots / 2 + 4) << slots;
    EXPECT_EQ(search([&](std::uint64_t calls) { return calls % slots; }).state,
              Growth::State::stopped)
        << slots;
  }
}

TEST(Growth, ALeakOfAnyPeriodIsEndless) {
  for (std::uint64_t period = 1; period <= 64; ++period) {
    EXPECT_EQ(search([&](std::uint64_t calls) { return calls / period; }, 16, period - 1).state,
              Growth::State::endless)
        << period;
  }
}

TEST(Growth, SoIsABufferThatDoubles) {
  EXPECT_EQ(search([](std::uint64_t calls) { return std::bit_ceil(calls); }).state,
            Growth::State::endless);
}

TEST(Growth, ALargeLeakIsFoundBeforeItFillsTheDevice) {
  constexpr std::uint64_t kEach = std::uint64_t{500} << 20;
  const Searched leak = search([](std::uint64_t calls) { return calls; }, kEach);
  EXPECT_EQ(leak.state, Growth::State::endless);
  EXPECT_LT(leak.calls * kEach, kDeviceBytes / 3);
  EXPECT_EQ(
      search([](std::uint64_t calls) { return std::min<std::uint64_t>(calls, 6); }, kEach).state,
      Growth::State::stopped);
}

}  // namespace
}  // namespace sil::examine
