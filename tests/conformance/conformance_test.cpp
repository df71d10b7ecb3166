// The CPU target answers to a real GPU: both run probes.cu, and gpu.txt is what the GPU wrote.
#include <gmock/gmock.h>

#include <fstream>

#include "target-agent/os/files.h"
#include "target-agent/os/process.h"
#include "tests/conformance/probe_result.h"
#include "tests/support/locations.h"

namespace sil::conformance {
namespace {

TEST(Conformance, TheCpuTargetAgreesWithTheRecordedGpu) {
  const std::filesystem::path sources = testing::source_root() / "tests/conformance";
  const os::TemporaryFolder folder;
  const std::filesystem::path output = folder.path() / "cpu.txt";
  const os::Finished run = os::run(
      {.arguments = {testing::installation() / "bin/sil", "run", "--target", "cpu", "--strict",
                     sources},
       .environment = {{"CONFORMANCE_OUTPUT", output}, {"SIL_CACHE_DIR", folder.path() / "cache"}},
       .folder = folder.path()},
      std::chrono::minutes(8));
  ASSERT_TRUE(run.status.succeeded()) << run.output;

  std::ifstream gpu_text(sources / "gpu.txt");
  std::ifstream cpu_text(output);
  const auto gpu = read_results(gpu_text);
  ASSERT_FALSE(gpu.empty());
  for (const std::string& difference : differences(gpu, read_results(cpu_text))) {
    ADD_FAILURE() << difference;
  }
}

}  // namespace
}  // namespace sil::conformance
