#include "target-agent/service/turn.h"

#include <gmock/gmock.h>

#include "common/os/files.h"

namespace sil::service {
namespace {

TEST(Turn, AgentsShareAGpuUnlessOneMeasures) {
  const os::TemporaryFolder root;
  for (const char* address : {"0000:0a:00.0", "0000:0b:00.0"})
    std::filesystem::create_directories(root.path() / "sys/bus/pci/devices" / address);
  ::setenv("SIL_SYSTEM_ROOT", root.path().c_str(), 1);
  const auto take = [](const char* address, bool alone) -> std::optional<Turn> {
    v1::Device gpu;
    gpu.set_pci_address(address);
    Turn turn;
    if (!lock_gpu(
            gpu, alone, [](unsigned) { return false; }, turn))
      return std::nullopt;
    return turn;
  };
  std::optional<Turn> held = take("0000:0A:00.0", false);
  EXPECT_TRUE(take("0000:0A:00.0", false));
  EXPECT_FALSE(take("0000:0A:00.0", true));
  held.reset();
  held = take("0000:0A:00.0", true);
  EXPECT_TRUE(held);
  EXPECT_FALSE(take("0000:0A:00.0", false));
  EXPECT_TRUE(take("0000:0B:00.0", true));
  ::unsetenv("SIL_SYSTEM_ROOT");
}

}  // namespace
}  // namespace sil::service
