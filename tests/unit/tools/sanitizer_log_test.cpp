#include "target-agent/tools/sanitizer_log.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace sil::tools {
namespace {

using ::testing::HasSubstr;

std::string log_of(const std::vector<std::string>& lines) {
  std::string log = "========= COMPUTE-SANITIZER\n";
  for (const std::string& line : lines) log += "========= " + line + "\n";
  return log;
}

// "RACE k.cu:4 k.cu:5" for each fault, with commas between.
std::string outline(const std::vector<std::string>& lines) {
  std::string text;
  for (const v1::Fault& fault : read_sanitizer_log(log_of(lines))) {
    text += (text.empty() ? "" : ", ") + v1::Fault::Kind_Name(fault.kind());
    for (const v1::SourceLine& line : fault.lines()) {
      text += " " + line.file() + ":" + std::to_string(line.line());
    }
  }
  return text;
}

const std::vector<std::string> kOverrun = {
    "Invalid __global__ write of size 4 bytes",
    "    at ns::put+0x90 in my file.cuh:7",
    "    by thread (1,0,0) in block (0,0,0)",
    "    Access to 0x7f00c0000004 is out of bounds",
    "    and is 1 bytes after the nearest allocation at 0x7f00c0000000 of size 4 bytes",
    "        Device Frame: scale+0x30 in k.cu:12",
    "",
    "Invalid __global__ read of size 4 bytes",
    "    at scale+0x40 in k.cu:13",
    "",
    "Target application returned an error",
    "ERROR SUMMARY: 2 errors"};

TEST(SanitizerLog, GivesTheFirstFaultOfAKindWithItsLines) {
  EXPECT_EQ(outline(kOverrun), "OUT_OF_BOUNDS my file.cuh:7 k.cu:12");
  EXPECT_THAT(read_sanitizer_log(log_of(kOverrun)).at(0).message(),
              HasSubstr("by thread (1,0,0) in block (0,0,0)"));
}

TEST(SanitizerLog, TellsTheKindsApart) {
  EXPECT_EQ(outline({"Error: Race reported between Write access at sum+0xf0 in k.cu:4",
                     "    and Read access at sum+0x280 in k.cu:5 [4 hazards]"}),
            "RACE k.cu:4 k.cu:5");
  EXPECT_EQ(outline({"Uninitialized __global__ memory read of size 4 bytes",
                     "    at 0x70 in /a/k.cu:3:ns::add(int *)",
                     "    Device Frame:/a/k.cu:9:sum(int *) [0x20]"}),
            "UNINITIALIZED /a/k.cu:3 /a/k.cu:9");
  EXPECT_EQ(outline({"Barrier error detected. Invalid arguments", "    at __cuda_warpsync+0x30"}),
            "SYNC");
  EXPECT_EQ(outline({"Invalid __global__ read of size 16 bytes", "    Address 0x4 is misaligned"}),
            "CUDA_ERROR");
  EXPECT_EQ(outline({"Stack overflow", "    by thread (0,0,0) in block (0,0,0)"}), "CUDA_ERROR");
}

TEST(SanitizerLog, IsCleanOnlyIfItSaysSoAndNothingElse) {
  const std::string clean = "ERROR SUMMARY: 0 errors";
  EXPECT_EQ(outline({clean}), "");
  EXPECT_EQ(outline({"RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"}), "");
  EXPECT_EQ(outline({}), "TOOL_ERROR");
  EXPECT_EQ(outline({"ERROR SUMMARY: 10 errors"}), "TOOL_ERROR");
  for (const char* trouble :
       {"Error: Device not supported", "Error: process didn't terminate successfully",
        "Internal Sanitizer Error: it didn't track the launch", "Warning: Detected overflow"}) {
    EXPECT_EQ(outline({trouble, clean}), "TOOL_ERROR") << trouble;
  }
}

TEST(SanitizerLog, NeverTakesADamagedLogOfAFaultForAClean) {
  const std::string whole = log_of(kOverrun);
  const std::array<std::string, 8> pieces = {
      "\n", ":", " in ", "========= ", "99999", "\xFF ", "Device Frame:", std::string(1, 0)};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string log = whole.substr(0, round % 2 == 0 ? whole.size() : random() % whole.size());
    for (unsigned edits = random() % 12; edits > 0; --edits) {
      log.replace(random() % (log.size() + 1), random() % 30, pieces.at(random() % pieces.size()));
    }
    const std::vector<v1::Fault> faults = read_sanitizer_log(log);
    ASSERT_FALSE(faults.empty()) << log;
    for (const v1::Fault& fault : faults) {
      ASSERT_NE(fault.kind(), v1::Fault::KIND_UNSPECIFIED);
      ASSERT_LT(fault.message().size(), 1000U);
    }
  }
}

}  // namespace
}  // namespace sil::tools
