// Splitting a launch, with accesses in place of a kernel.
#include "target-agent/emulator/schedule/splitter.h"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "common/base/parallel.h"
#include "target-agent/emulator/device.h"

namespace sil::emulator {
namespace {

// A launch whose first block was slow, and a device array `y` that nothing has written.
class Split : public ::testing::Test, public RunningKernel {
 protected:
  void SetUp() override {
    if (core_count() < 2) GTEST_SKIP() << "needs two cores";
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    ASSERT_TRUE(splitter.is_due(2));
  }

  [[nodiscard]] const char* name() const override { return "k"; }
  [[nodiscard]] std::string describe_thread() const override { return "T"; }
  [[nodiscard]] std::string describe_thread(std::uint32_t /*number*/) const override { return "T"; }
  [[noreturn]] void fail(v1::Fault /*fault*/) override { throw std::logic_error("it failed"); }
  void report(v1::Fault /*fault*/) override { splitter.forbid(); }
  void suspect(v1::Fault /*fault*/) override {}

  // Each of the two parts is one block.
  bool run(const std::function<void(unsigned part)>& work) {
    return splitter.run([&](unsigned part, unsigned /*parts*/) {
      block.begin(part + 1);
      monitor.switch_thread(block, 0);
      work(part);
      return true;
    });
  }
  void store(unsigned index, int value) {
    monitor.before_access(y + index, sizeof(int), Mode::kWrite, nullptr);
    y[index] = value;
  }
  void load(unsigned index) { monitor.before_access(y + index, sizeof(int), Mode::kRead, nullptr); }
  bool is_written(unsigned index) {
    return !state.memory.region_at(y)->unset.first_in(index * sizeof(int), sizeof(int));
  }

  Device state;
  int* y = reinterpret_cast<int*>(state.memory.allocate("y", 64, Space::kDevice, {}));
  BlockOrder block{1};
  Monitor monitor{*this, state, {}};
  Splitter splitter{state, monitor, this, 3};
};

TEST_F(Split, PartsRunInProcessesOfTheirOwnAndTheirWritesAreKept) {
  ASSERT_TRUE(run([&](unsigned part) {
    load(5);
    store(part, ::getpid());
  }));
  EXPECT_EQ((std::set<int>{y[0], y[1], ::getpid()}.size()), 3);
  EXPECT_TRUE(is_written(0) && is_written(1));
  EXPECT_FALSE(is_written(2));
}

TEST_F(Split, PartsThatWriteTheSameBytesLeaveNoTrace) {
  const int before = y[3];
  EXPECT_FALSE(run([&](unsigned /*part*/) { store(3, 1); }));
  EXPECT_EQ(y[3], before);
  EXPECT_FALSE(is_written(3));
  EXPECT_TRUE(state.unsplittable.contains(this));
}

TEST_F(Split, AReadOfWhatAnotherPartWritesSpoilsIt) {
  EXPECT_FALSE(run([&](unsigned part) { part == 0 ? load(3) : store(3, 1); }));
}

TEST_F(Split, APartThatDiesEndsOneThatHangs) {
  EXPECT_FALSE(run([&](unsigned part) { part == 0 ? ::pause() : ::raise(SIGKILL); }));
}

TEST_F(Split, APartMayNotPrint) {
  EXPECT_FALSE(run([&](unsigned /*part*/) { std::puts("lost"); }));
}

}  // namespace
}  // namespace sil::emulator
