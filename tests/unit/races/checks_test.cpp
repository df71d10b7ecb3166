// The monitor and its checks, fed with events in place of a kernel.
#include <gmock/gmock.h>

#include "target-agent/emulator/checks/monitor.h"

namespace sil::emulator {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// One block, and an array `x` of four ints that nothing has written.
class Checks : public ::testing::Test, public RunningKernel {
 protected:
  struct Ended {};

  Checks() {
    const std::span<std::byte> bytes = storage_.place("x", kInt, 4 * sizeof(int), {});
    std::fill(bytes.begin(), bytes.end(), std::byte{0xa5});
    Region region{bytes, "x", kInt};
    region.mark_unset(0xa5);
    space.memory.adopt_argument(region, Space::kDevice, storage_);
    x = reinterpret_cast<int*>(bytes.data());
    run_thread(0);
  }

  [[nodiscard]] const char* name() const override { return "k"; }
  [[nodiscard]] std::string describe_thread() const override { return "T"; }
  [[nodiscard]] std::string describe_thread(std::uint32_t number) const override {
    return "T" + std::to_string(number);
  }
  [[noreturn]] void fail(v1::Fault fault) override {
    report(std::move(fault));
    throw Ended();
  }
  void report(v1::Fault fault) override { faults.push_back(fault.message()); }
  void suspect(v1::Fault fault) override { suspicions.push_back(fault.message()); }

  void run_thread(unsigned rank) {
    monitor.finish_writes();
    monitor.switch_thread(block, rank);
  }
  void load(const int* address) {
    monitor.before_plain_access<sizeof(int), Mode::kRead>(address, nullptr);
  }
  void store(int* address, int value) {
    monitor.before_plain_access<sizeof(int), Mode::kWrite>(address, nullptr);
    *address = value;
  }

  AddressSpace space;
  BlockOrder block{64};
  Monitor monitor{*this, space, {}};
  int* x = nullptr;
  std::vector<std::string> faults;
  std::vector<std::string> suspicions;

 private:
  static constexpr ElementType kInt{Scalar::i32, 1};
  worker::HostArray storage_;
};

TEST_F(Checks, TheFirstElementBeyondAnArrayEndsTheKernel) {
  store(x + 3, 1);
  EXPECT_THAT(faults, IsEmpty());
  EXPECT_THROW(load(x + 4), Ended);
  EXPECT_THAT(faults, ElementsAre(::testing::HasSubstr("read x[4]")));
}

TEST_F(Checks, AHostArrayIsOutOfReach) {
  std::vector<int> host(2);
  space.host_arguments.push_back({std::as_writable_bytes(std::span(host)), "h", {Scalar::i32, 1}});
  EXPECT_THROW(load(&host[1]), Ended);
  EXPECT_THAT(faults, ElementsAre(::testing::StartsWith("read h[1], which is in host memory")));
}

TEST_F(Checks, AMisalignedAccessEndsTheKernel) {
  EXPECT_THROW(monitor.before_misaligned_access(x + 1, 8, nullptr), Ended);
  EXPECT_THAT(faults, ElementsAre(::testing::HasSubstr("8-byte alignment, and is 4 bytes off")));
}

TEST_F(Checks, UnwrittenMemoryIsSuspectInALoadAndAFaultInAnAtomic) {
  for (int* written : {x, x + 1}) {
    store(written, 1);
    load(written);
  }
  EXPECT_THAT(suspicions, IsEmpty());
  load(x + 2);
  EXPECT_THAT(suspicions, ElementsAre("T read x[2], which nothing had written"));
  monitor.before_access(x + 3, sizeof(int), Mode::kAtomic, nullptr);
  EXPECT_THAT(faults, ElementsAre("T atomically updated x[3], which nothing had written"));
}

TEST_F(Checks, OnlyWhatNoBarrierOrdersIsARace) {
  store(x, 1);
  block.pass_barrier();
  store(x + 1, 2);
  run_thread(40);
  load(x);
  EXPECT_THAT(faults, IsEmpty());
  load(x + 1);
  EXPECT_THAT(faults,
              ElementsAre("in k, T0 wrote x[1], and T40 read it, with nothing to order the two"));
}

TEST_F(Checks, BarriersMustBeOnOneLine) {
  const auto arrive_at = [&](unsigned line) {
    monitor.announce([&](auto& check) {
      check.on_block_barrier({{1, 0, 0}, {"k.cu", line}}, {{0, 0, 0}, {"k.cu", 3}});
    });
  };
  for (const unsigned line : {3, 5, 6}) arrive_at(line);
  EXPECT_THAT(faults, ElementsAre("T came to the barrier at k.cu:5, while thread (0, 0, 0) waited "
                                  "at the one at k.cu:3"));
}

TEST_F(Checks, AMaskMustNameItsLaneAndShouldNameTheSource) {
  WarpCall call{silpil_cpu::WarpOperation::kShuffle, 1, 0x3, 2, {"k.cu", 7}};
  const auto make_call = [&] { monitor.announce([&](auto& check) { check.on_warp_call(call); }); };
  make_call();
  monitor.announce([&](auto& check) { check.on_absent_source(call); });
  EXPECT_THAT(
      suspicions,
      ElementsAre("T shuffled at k.cu:7 from lane 2, which its mask 0x00000003 leaves out"));
  call.lane = 2;
  EXPECT_THROW(make_call(), Ended);
  EXPECT_THAT(faults, ElementsAre("T is lane 2, which its mask 0x00000003 at k.cu:7 leaves out"));
}

struct SlowCheck final : Check {
  [[maybe_unused]] static constexpr const char* kName = "slow";
  using Check::Check;
  void on_access(Region& /*region*/, const MemoryAccess& /*access*/) override {}
};

TEST_F(Checks, ACheckWithoutAFastPathMissesNoAccess) {
  Region& region = *space.memory.region_at(x);
  const MemoryAccess access{x, sizeof(int), Mode::kWrite, nullptr};
  EXPECT_TRUE(
      (CheckList<UninitializedCheck, BarrierCheck>(*this).try_plain_access(region, access)));
  EXPECT_FALSE((CheckList<UninitializedCheck, SlowCheck>(*this).try_plain_access(region, access)));
}

}  // namespace
}  // namespace sil::emulator
