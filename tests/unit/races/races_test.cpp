// The race detector by itself, fed with accesses in place of a kernel.
#include "target-agent/emulator/checks/race_detector.h"

#include <gmock/gmock.h>

#include <cstring>
#include <random>
#include <set>

namespace sil::emulator {
namespace {

using silpil_cpu::Scope;

constexpr unsigned kThreads = 64;

// One launch over an array of ints, whose blocks run one after the other.
class Launch {
 public:
  explicit Launch(Region::Kind kind = Region::Kind::kGlobal)
      : region_{.bytes = std::as_writable_bytes(std::span(numbers_)), .kind = kind} {
    start_block(0);
  }

  void start_block(unsigned index) { block.begin(index * kThreads); }

  // A write stores `value`, or by default one that is new.
  void access(unsigned thread, Mode mode, std::size_t index, std::optional<int> value = {}) {
    access_bytes(thread, mode, index * sizeof(int), sizeof(int), value);
  }

  void access_bytes(unsigned thread, Mode mode, std::size_t offset, std::size_t bytes,
                    std::optional<int> value = {}) {
    detector_.enter(block, thread);
    detector_.check(region_, &region_.bytes[offset], bytes, mode, nullptr);
    const int stored = value.value_or(++latest_value_);
    if (writes(mode)) std::memcpy(&region_.bytes[offset], &stored, bytes);
    detector_.settle();
  }

  void fence(unsigned thread, Scope scope) {
    detector_.enter(block, thread);
    detector_.fence(scope);
  }

  void pass_grid_barrier() { detector_.pass_grid_barrier(); }

  BlockOrder block{kThreads};
  // Those that are certain.
  std::vector<Race> races;

 private:
  std::array<int, 8> numbers_{};
  int latest_value_ = 0;
  Region region_;
  RaceDetector detector_{[this](const Race& race) {
                           if (race.certain) races.push_back(race);
                         },
                         [](const Region&) { ADD_FAILURE() << "it gave up"; }};
};

// Thread 0 writes, something happens, and then `reader` reads.
template <class Between>
bool is_race(unsigned reader, const Between& between, Region::Kind kind = Region::Kind::kGlobal) {
  Launch launch(kind);
  launch.access(0, Mode::kWrite, 0);
  between(launch);
  launch.access(reader, Mode::kRead, 0);
  return !launch.races.empty();
}

TEST(Races, OneNamesBothThreadsAndWhatTheyDid) {
  Launch launch;
  launch.access(3, Mode::kRead, 2);
  launch.start_block(1);
  launch.access(5, Mode::kWrite, 2);
  ASSERT_EQ(launch.races.size(), 1);
  EXPECT_EQ(launch.races[0].earlier.thread, 3);
  EXPECT_EQ(launch.races[0].earlier.mode(), Mode::kRead);
  EXPECT_EQ(launch.races[0].later.thread, kThreads + 5);
  EXPECT_EQ(launch.races[0].later.mode(), Mode::kWrite);
}

TEST(Races, ABarrierOrdersItsOwnBlockOnly) {
  const auto barrier = [](Launch& launch) { launch.block.pass_barrier(); };
  EXPECT_TRUE(is_race(40, [](Launch&) {}));
  EXPECT_FALSE(is_race(40, barrier));
  EXPECT_TRUE(is_race(40, [&](Launch& launch) { barrier(launch), launch.start_block(1); }));
  EXPECT_FALSE(
      is_race(40, [](Launch& launch) { launch.pass_grid_barrier(), launch.start_block(1); }));
}

TEST(Races, AWarpFunctionOrdersTheLanesThatItNames) {
  const auto meeting = [](const std::vector<Lanes>& masks) {
    return [masks](Launch& launch) {
      for (const Lanes mask : masks) launch.block.synchronize_lanes(0, mask);
    };
  };
  EXPECT_FALSE(is_race(31, meeting({~Lanes{0}})));
  EXPECT_TRUE(is_race(32, meeting({~Lanes{0}})));
  EXPECT_TRUE(is_race(2, meeting({0b011})));
  EXPECT_FALSE(is_race(2, meeting({0b011, 0b110})));
  EXPECT_TRUE(is_race(2, meeting({0b110, 0b011})));
}

TEST(Races, EachBlockHasItsOwnSharedMemory) {
  EXPECT_FALSE(is_race(
      1, [](Launch& launch) { launch.start_block(1); }, Region::Kind::kShared));
}

TEST(Races, AFlagHandsOverOnlyWhatWasFencedFarEnough) {
  const auto handing_over = [](std::optional<Scope> fence) {
    return [fence](Launch& launch) {
      if (fence) launch.fence(0, *fence);
      launch.access(0, Mode::kAtomic, 1);
      launch.start_block(1);
      launch.access(7, Mode::kAtomic, 1);
    };
  };
  EXPECT_FALSE(is_race(7, handing_over(Scope::kDevice)));
  EXPECT_TRUE(is_race(8, handing_over(Scope::kDevice)));
  EXPECT_TRUE(is_race(7, handing_over(Scope::kBlock)));
  EXPECT_TRUE(is_race(7, handing_over(std::nullopt)));
}

TEST(Races, WritersOfOneValueDoNotRace) {
  Launch launch;
  launch.access(0, Mode::kWrite, 0, 1);
  launch.access(1, Mode::kWrite, 0, 1);
  EXPECT_TRUE(launch.races.empty());
  launch.access(2, Mode::kWrite, 0, 2);
  EXPECT_EQ(launch.races.size(), 1);
}

TEST(Races, BytesOfOneWordAreApartUntilItIsReadWhole) {
  Launch launch;
  launch.access(0, Mode::kWrite, 1);
  for (unsigned byte = 0; byte < 4; ++byte) launch.access_bytes(byte, Mode::kWrite, byte, 1);
  EXPECT_TRUE(launch.races.empty());
  launch.access(0, Mode::kRead, 0);
  EXPECT_EQ(launch.races.size(), 3);
  // The earlier word is still known, although its cells were split since.
  launch.access_bytes(1, Mode::kRead, 6, 1);
  EXPECT_EQ(launch.races.size(), 4);
}

// A frame of bytes and a small array of ints, with a detector that has room for `pool_bytes`.
class LargeLaunch {
 public:
  static constexpr std::size_t kFrameBytes = std::size_t{1} << 19;
  static constexpr std::size_t kRoomForWrites = kFrameBytes * sizeof(Access) * 8 / 7 + 8;

  explicit LargeLaunch(std::size_t pool_bytes)
      : detector_([this](const Race& race) { races += race.certain ? 1 : 0; },
                  [this](const Region& region) { given_up.insert(region.name); }, pool_bytes) {
    block_.begin(0);
    for (std::size_t i = 0; i < kFrameBytes; ++i) access(0, Mode::kWrite, frame, i);
  }

  void access(unsigned thread, Mode mode, Region& region, std::size_t offset) {
    detector_.enter(block_, thread);
    detector_.check(region, &region.bytes[offset], 1, mode, nullptr);
    if (writes(mode)) region.bytes[offset] = static_cast<std::byte>(thread + 1);
    detector_.settle();
  }
  void fence() { detector_.fence(Scope::kDevice); }

  std::vector<std::byte> bytes{kFrameBytes + 4};
  Region frame{std::span(bytes).first(kFrameBytes), "frame"};
  Region counter{std::span(bytes).last(4), "counter"};
  int races = 0;
  std::set<std::string> given_up;

 private:
  BlockOrder block_{kThreads};
  RaceDetector detector_;
};

TEST(Races, AnArrayThatIsOnlyWrittenTakesOneAccessForEachCell) {
  LargeLaunch launch(LargeLaunch::kRoomForWrites);
  launch.access(1, Mode::kWrite, launch.frame, LargeLaunch::kFrameBytes - 1);
  EXPECT_EQ(launch.races, 1);
  EXPECT_THAT(launch.given_up, ::testing::IsEmpty());
}

TEST(Races, AnArrayThatFindsNoRoomIsNamedAndCrowdsOutNoSmallOne) {
  LargeLaunch launch(LargeLaunch::kRoomForWrites / 2);
  launch.access(0, Mode::kWrite, launch.counter, 0);
  launch.access(1, Mode::kWrite, launch.counter, 0);
  EXPECT_EQ(launch.races, 1);
  EXPECT_THAT(launch.given_up, ::testing::ElementsAre("frame"));
}

TEST(Races, AFlagThatFindsNoRoomStillHandsOver) {
  LargeLaunch launch(LargeLaunch::kRoomForWrites / 2);
  launch.access(0, Mode::kWrite, launch.counter, 0);
  launch.fence();
  launch.access(0, Mode::kAtomic, launch.frame, LargeLaunch::kFrameBytes - 1);
  launch.access(1, Mode::kAtomic, launch.frame, LargeLaunch::kFrameBytes - 1);
  launch.access(1, Mode::kRead, launch.counter, 0);
  EXPECT_EQ(launch.races, 0);
  launch.access(2, Mode::kRead, launch.counter, 0);
  EXPECT_EQ(launch.races, 1);
}

// As on the CPU target, each thread runs from one barrier to the next before another does.
TEST(Races, AreFoundExactlyWhereAPlainModelHasOne) {
  struct Step {
    unsigned thread;
    std::size_t index;
    bool writes;
  };
  std::mt19937 random(11);
  int racy = 0;
  constexpr int kPrograms = 3000;
  for (int program = 0; program < kPrograms; ++program) {
    Launch launch;
    bool has_race = false;
    for (int phase = 0; phase < 3; ++phase, launch.block.pass_barrier()) {
      std::vector<Step> earlier;
      for (unsigned thread = random() % 30; thread < kThreads; thread += 1 + random() % 40) {
        for (unsigned steps = 1 + random() % 2; steps > 0; --steps) {
          const Step step{thread, random() % 8, random() % 4 == 0};
          for (const Step& other : earlier) {
            has_race |= other.thread != thread && other.index == step.index &&
                        (other.writes || step.writes);
          }
          earlier.push_back(step);
          launch.access(thread, step.writes ? Mode::kWrite : Mode::kRead, step.index);
        }
      }
    }
    ASSERT_EQ(!launch.races.empty(), has_race) << program;
    racy += has_race ? 1 : 0;
  }
  EXPECT_THAT(racy,
              ::testing::AllOf(::testing::Gt(kPrograms / 10), ::testing::Lt(kPrograms * 9 / 10)));
}

}  // namespace
}  // namespace sil::emulator
