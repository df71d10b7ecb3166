#include "tests/conformance/probe_result.h"

#include <gmock/gmock.h>

#include <sstream>

namespace sil::conformance {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::vector<std::string> compare(const std::string& gpu, const std::string& cpu) {
  std::istringstream gpu_text(gpu);
  std::istringstream cpu_text(cpu);
  return differences(read_results(gpu_text), read_results(cpu_text));
}

TEST(ProbeResult, ExactProbesNeedTheSameBits) {
  EXPECT_THAT(compare("# comment\nf integer 0 0 a1", "f integer 0 0 a1"), IsEmpty());
  EXPECT_THAT(compare("f float 0 0 0", "f float 0 0 80000000"), SizeIs(1));
}

TEST(ProbeResult, UlpsAreCountedAcrossZeroAndPowersOfTwo) {
  EXPECT_THAT(compare("f float 2 0 1 3f7fffff", "f float 2 0 80000001 3f800001"), IsEmpty());
  EXPECT_THAT(compare("f float 2 0 1 3f7fffff", "f float 2 0 1 3f800002"),
              ElementsAre("f result 1 is 3f800002, but 3f7fffff on the GPU"));
  EXPECT_THAT(compare("f half 1 0 3c00", "f half 1 0 bc00"), SizeIs(1));
}

TEST(ProbeResult, AnAbsoluteToleranceIsAnAlternative) {
  EXPECT_THAT(compare("f bfloat16 0 0.5 3f80", "f bfloat16 0 0.5 3fc0"), IsEmpty());
  EXPECT_THAT(compare("f bfloat16 0 0.5 3f80", "f bfloat16 0 0.5 3fc1"), SizeIs(1));
}

TEST(ProbeResult, NanIsNotNearInfinity) {
  EXPECT_THAT(compare("f bfloat16 200 0 7f80", "f bfloat16 200 0 7fff"), SizeIs(1));
}

TEST(ProbeResult, BothSidesNeedTheSameProbes) {
  EXPECT_THAT(compare("f float 0 0 1", "g float 0 0 1"),
              ElementsAre("g is not in the recording", "f did not run"));
  EXPECT_THAT(compare("f float 1 0 1", "f double 1 0 1"), ElementsAre(HasSubstr("is double")));
  EXPECT_THAT(compare("f float 1 0 1 1", "f float 1 0 1"), ElementsAre(HasSubstr("number")));
}

TEST(ProbeResult, RefusesMalformedAndRepeatedLines) {
  EXPECT_THROW(compare("f float 0 0", ""), std::runtime_error);
  EXPECT_THROW(compare("f float 0 0 1 x 2", ""), std::runtime_error);
  EXPECT_THROW(compare("f float 0 0 1\nf float 0 0 1", ""), std::runtime_error);
}

}  // namespace
}  // namespace sil::conformance
