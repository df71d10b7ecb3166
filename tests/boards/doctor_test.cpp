#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Words names_in(const Json& checks) {
  Words names;
  for (const Json& check : checks) {
    names.push_back(check["name"]);
    EXPECT_NE(check["detail"], "") << check;
    EXPECT_EQ(check["ok"], check["fix"].get<std::string>().empty()) << check;
  }
  return names;
}

using Doctor = Lab;

TEST_F(Doctor, GivesAVersionOrAFixForEverythingAndRunsAKernel) {
  environment_["SIL_SANITIZER"] = "/missing";
  const os::Finished asked = call("sil", {"doctor", "--json"});
  EXPECT_EQ(asked.status.code, 0) << asked.output;
  const Json found = Json::parse(asked.output);
  EXPECT_THAT(
      names_in(found["checks"]),
      ElementsAre("driver", "groups", "host compiler", "nvcc", "cuBLAS", "cuFFT", "cuSOLVER",
                  "cuDNN", "TensorRT", "CUPTI", "compute-sanitizer", "Python", "Octave"));
  EXPECT_EQ(found["checks"][0]["ok"], machine_has_gpu());
  EXPECT_EQ(found["checks"][2]["ok"], true);
  EXPECT_THAT(found["checks"][10]["fix"].get<std::string>(), HasSubstr("SIL_SANITIZER"));
  EXPECT_EQ(found["device"].contains("multiprocessors"), machine_has_gpu());
  EXPECT_EQ(found["kernel"]["verdict"], "pass");
  EXPECT_EQ(found["ok"], true);
}

TEST_F(Doctor, FailsWhenTheKernelCannotBeBuilt) {
  environment_["SIL_CXX"] = "/missing";
  const os::Finished asked = call("sil", {"doctor"});
  EXPECT_EQ(asked.status.code, 2);
  EXPECT_THAT(asked.output,
              AllOf(HasSubstr("fix: sudo apt install g++"), HasSubstr("build-error")));
}

TEST_F(Doctor, ExaminesABoardAndTheHost) {
  SIL_NEEDS_SSHD();
  write("lib/cudnn.c",
        "int cudnnGetProperty(int part, int* value) { *value = 9 - part; return 0; }");
  ASSERT_TRUE(os::run({{"gcc", "-shared", "-o", "libcudnn.so.9", "cudnn.c"}, {}, path("lib")},
                      std::chrono::minutes(1))
                  .status.succeeded());
  write("lib/libnvinfer.so", "damaged");
  set_up_board("ssh", {{"LD_LIBRARY_PATH",
                        (installation() / "test-bin/fake-driver:").string() + path("lib").string()},
                       {"CUDA_HOME", path("board").string()},
                       {"PATH", "/usr/bin:/bin"},
                       {"FAKE_CUDA_VERSION", "12060"}});
  const os::Finished asked = call("pil", {"doctor", "--board", "lab", "--json", "results.json"});
  EXPECT_EQ(asked.status.code, 0) << asked.output;
  EXPECT_THAT(asked.output,
              AllOf(HasSubstr("CUDA 12.6"), HasSubstr("sm_87"), HasSubstr("1 passed")));
  const Json found = read_results(0).results;
  EXPECT_THAT(found["checks"][7]["detail"].get<std::string>(),
              AllOf(HasSubstr("9.8.7"), HasSubstr("not to build against")));
  EXPECT_EQ(found["checks"][8]["ok"], false);
  EXPECT_THAT(names_in(found["host_checks"]),
              ElementsAre("host compiler", "nvcc", "Python", "Octave"));
}

}  // namespace
}  // namespace sil::testing
