#include <gmock/gmock.h>

#include <algorithm>

#include "target-agent/build/toolchain.h"
#include "tests/support/locations.h"
#include "tests/unit/emulator/harness.h"

namespace sil::testing {
namespace {

using ::testing::HasSubstr;

bool is_tentative(const v1::Fault& fault) { return fault.tentative(); }

EmulatedProgram build_corpus(const std::string& file, const std::vector<std::string>& functions,
                             const std::vector<std::string>& flags) {
  try {
    return {source_root() / "tests/corpus/emulator" / file, functions, flags};
  } catch (const build::BuildFailure& failure) {
    throw std::runtime_error(failure.message);
  }
}

TEST(CpuTarget, CorrectProgramsGiveTheirValuesInEveryOrder) {
  const std::vector<std::string> scenarios = {"launch_spellings",
                                              "three_dimensions",
                                              "shared_memory_and_barriers",
                                              "warp_functions",
                                              "volatile_warp_reduction",
                                              "atomics_and_locks",
                                              "blocks_wait_for_each_other",
                                              "cooperative_groups_work",
                                              "symbols_and_copies",
                                              "streams_run_late",
                                              "recovers_from_failed_allocation",
                                              "fresh_memory_is_poisoned"};
  const EmulatedProgram program = build_corpus("correct.cu", scenarios, {"-std=c++14"});
  for (const std::string& scenario : scenarios) {
    for (const auto schedule : {v1::Run::NATURAL, v1::Run::REVERSED}) {
      const v1::RunResult result = program.run(scenario, schedule);
      EXPECT_TRUE(result.completed() &&
                  std::all_of(result.faults().begin(), result.faults().end(), is_tentative))
          << scenario << ", schedule " << schedule << ": " << result.DebugString();
    }
  }
}

TEST(CpuTarget, FaultyProgramsGetTheirFaults) {
  struct Expectation {
    std::string scenario;
    v1::Fault::Kind kind;
    std::string words;
  };
  const std::vector<Expectation> expectations = {
      {"deadlock", v1::Fault::SYNC, "15 more wait for the block at faulty.cu:5"},
      {"lane_outside_mask", v1::Fault::SYNC, "lane 16"},
      {"block_too_large", v1::Fault::CUDA_ERROR, "(1025, 1, 1)"},
      {"empty_grid", v1::Fault::CUDA_ERROR, "cudaErrorInvalidConfiguration"},
      {"beyond_launch_bounds", v1::Fault::CUDA_ERROR, "allow 64 threads"},
      {"too_much_shared", v1::Fault::CUDA_ERROR, "49153 bytes"},
      {"failed_assert", v1::Fault::CUDA_ERROR, "thread (3, 0, 0) of block (0, 0, 0) of insist"},
      {"exit_after_error", v1::Fault::CUDA_ERROR, "cudaSetDevice failed"},
      {"double_free", v1::Fault::CUDA_ERROR, "already freed"},
      {"write_past_buffer", v1::Fault::OUT_OF_BOUNDS, "cudaMallocManaged(16)[16]"},
      {"write_far_past_buffer", v1::Fault::OUT_OF_BOUNDS, "of store"},
      {"write_past_shared", v1::Fault::OUT_OF_BOUNDS, "tile[8]"},
      {"lost_update", v1::Fault::RACE,
       "thread (1, 0, 0) of block (0, 0, 0) read it at faulty.cu:53"},
      {"inline_ptx", v1::Fault::UNSUPPORTED, "inline PTX"},
      {"texture_fetch", v1::Fault::UNSUPPORTED, "tex2D"},
      {"dynamic_parallelism", v1::Fault::UNSUPPORTED, "dynamic parallelism"},
  };
  std::vector<std::string> scenarios;
  scenarios.reserve(expectations.size());
  for (const Expectation& expectation : expectations) scenarios.push_back(expectation.scenario);
  const EmulatedProgram program = build_corpus("faulty.cu", scenarios, {"--std", "c++20"});
  for (const Expectation& expectation : expectations) {
    SCOPED_TRACE(expectation.scenario);
    const v1::RunResult result = program.run(expectation.scenario);
    ASSERT_EQ(result.faults_size(), 1) << result.DebugString();
    EXPECT_EQ(result.faults(0).kind(), expectation.kind);
    EXPECT_THAT(result.faults(0).message(), HasSubstr(expectation.words));
  }
}

TEST(CpuTarget, ACopyPastABufferIsOutOfBoundsAndAnErrorThoughItIsSwallowed) {
  const EmulatedProgram program =
      build_corpus("faulty.cu", {"swallowed_error"}, {"--std", "c++20"});
  const v1::RunResult result = program.run("swallowed_error");
  ASSERT_EQ(result.faults_size(), 2) << result.DebugString();
  EXPECT_EQ(result.faults(0).kind(), v1::Fault::OUT_OF_BOUNDS);
  EXPECT_EQ(result.faults(1).kind(), v1::Fault::CUDA_ERROR);
  EXPECT_THAT(result.faults(1).message(), HasSubstr("room for 4 bytes, not 8"));
}

TEST(CpuTarget, FindsRacesInUnoptimisedCodeWithCoverageCounters) {
  const EmulatedProgram program = build_corpus("faulty.cu", {"lost_update", "counted_update"},
                                               {"-Xcompiler", "-O0,--coverage", "-lgcov"});
  EXPECT_THAT(program.run("counted_update").faults(), ::testing::IsEmpty());
  const v1::RunResult result = program.run("lost_update");
  ASSERT_EQ(result.faults_size(), 1) << result.DebugString();
  ASSERT_EQ(result.faults(0).lines_size(), 2) << result.DebugString();
  EXPECT_THAT(result.faults(0).lines(0).file(), ::testing::EndsWith("faulty.cu"));
  EXPECT_EQ(result.faults(0).lines(0).line(), 53);
}

}  // namespace
}  // namespace sil::testing
