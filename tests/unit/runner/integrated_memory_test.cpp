// An integrated GPU's arrays come out of the same memory as the arena's.
#include <gmock/gmock.h>

#include "common/os/resource_limits.h"
#include "common/os/shared_arena.h"
#include "host/plan/selection.h"
#include "host/schedule/memory_budget.h"
#include "host/target/errors.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::schedule {
namespace {

TEST(IntegratedMemory, ACaseThatFitsBesideAGpuWithItsOwnMemoryMayNotFit) {
  if (os::group_limit() || os::arena_limit()) GTEST_SKIP() << "a limit would be named first";
  const testing::SuiteFolder folder;
  // The arena and the reference take nine times as much as one of the two arrays.
  const std::size_t floats = os::physical_memory() / 10 / sizeof(float);
  const suite::Test test = folder.test("params = { n = " + std::to_string(floats) + " }");
  const plan::Case planned = plan::select({test}, {}, "", 0).at(0).cases.at(0);
  target::Machine machine{.info = {.kind = "gpu"}, .is_private = true};
  EXPECT_NEAR(memory_share(test, {planned}, machine), 0.9, 0.1);
  machine.is_integrated = true;
  try {
    memory_share(test, {planned}, machine);
    ADD_FAILURE() << "it was let run";
  } catch (const target::TestStopped& stopped) {
    EXPECT_THAT(stopped.finding.message, ::testing::HasSubstr("this machine and its GPU share"));
  }
}

}  // namespace
}  // namespace sil::schedule
