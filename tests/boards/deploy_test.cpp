// `pil` through a real ssh and sshd.
#include "common/os/system.h"
#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

class Deploy : public Lab {
 protected:
  void SetUp() override {
    SIL_NEEDS_SSHD();
    start_sshd();
    write_scale_suite();
  }

  [[nodiscard]] std::vector<fs::path> versions() const {
    return os::entries_of(path("board/.cache/silpil/agents"));
  }
};

TEST_F(Deploy, VerboseShowsSshAndWhatTheBoardRuns) {
  ASSERT_EQ(call("pil", {"board", "add", "lab", "orin", "--target", "cpu"}).status.code, 0);
  const Ran ran = pil({"--verbose"});
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, AllOf(::testing::ContainsRegex("host] process [0-9]+: ssh "),
                                HasSubstr("connecting to the board lab took"),
                                ::testing::ContainsRegex("lab] process [0-9]+: [^\n]*g[+][+]")));
}

TEST_F(Deploy, FromOneTypedLineToAVerdictAndNothingCrossesTwice) {
  EXPECT_THAT(call("pil", {"run"}).output, HasSubstr("pil board add jetson USER@HOST"));
  EXPECT_THAT(pil().output, HasSubstr("pil board add lab USER@HOST"));
  ASSERT_EQ(call("pil", {"board", "add", "lab", "orin", "--target", "cpu"}).status.code, 0);
  constexpr std::size_t kHeaderBytes = 1'000'000;
  write("inc/big.h", "// " + std::string(kHeaderBytes, 'x') + "\n#define FACTOR 2\n");
  const std::string kernel = R"(#define HEADER "inc/big.h"
#include HEADER
__global__ void scale(int n, const float* x, float* y) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = FACTOR * x[i];
})";
  write("k.cu", kernel);

  const Ran first = pil();
  EXPECT_EQ(first.code, 0) << first.output;
  EXPECT_THAT(first.output, HasSubstr("Copying the agent"));
  EXPECT_EQ(first.results["target"]["board"], "lab");
  EXPECT_THAT(on_board("sil-"), IsEmpty());

  const std::size_t sent = link_->bytes_to_board();
  write("k.cu", kernel + "\n// Edited.\n");
  const Ran second = pil();
  EXPECT_EQ(second.code, 0) << second.output;
  EXPECT_THAT(second.output, Not(HasSubstr("Copying")));
  EXPECT_LT(link_->bytes_to_board() - sent, kHeaderBytes / 10);
}

TEST_F(Deploy, UserAtHostNeedsNoFileAndNeverFallsBackToTheCpu) {
  write("board/.bashrc", "export CUDA_VISIBLE_DEVICES=none\n");
  const Ran ran = run("pil", {"--board", os::user_name() + "@orin"});
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("Copying the agent"), HasSubstr("NVIDIA driver")));
  EXPECT_THAT(ran.results["tests"], IsEmpty());
}

TEST_F(Deploy, JumpHostsTalkativeLoginsAndOddNamesAreNoObstacle) {
  write("board/.bashrc", "echo Welcome; printf 'no line break'; echo warning >&2\n");
  const std::string odd = "it's \"odd\" $(touch ran) `touch ran` \\ *";
  add_board("lab", "ssh = 'behind'\ntarget = 'cpu'\n" +
                       environment_key({{"SIL_CACHE_DIR", "~/a b"}, {"ODD", odd}}));
  write(
      "k.cu",
      "#include <cstdlib>\n#include <cstring>\nvoid same(int* y) { *y = !strcmp(getenv(\"ODD\"), " +
          Json(odd).dump() + "); }");
  write("sil.toml", R"([tests.same]
source = "k.cu"
entry = "same"
args = ["out int y[1]"]
expected = { y = [1] })");
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_TRUE(fs::exists(path("board/a b/agents")));
}

TEST_F(Deploy, WhatSshRefusesIsExitThreeWithItsWords) {
  set_up_board("ssh");
  sshd_->change_known_key();
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.output,
              AllOf(HasSubstr("Host key verification failed"), HasSubstr("`ssh orin`")));
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_THAT(versions(), IsEmpty());

  EXPECT_EQ(run("pil", {"--board=-oProxyCommand=true@orin"}).code, 2);
}

TEST_F(Deploy, AMachineWithoutAnAgentIsNamed) {
  write("bin/uname", "#!/bin/sh\necho riscv64\n");
  fs::permissions(path("bin/uname"), fs::perms::owner_all);
  set_up_board("ssh", {{"PATH", path("bin").string() + ":/usr/bin:/bin"}});
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("riscv64"), HasSubstr("sil-agent --listen")));

  if (os::machine_name() == "aarch64") return;
  write("bin/uname", "#!/bin/sh\necho aarch64\n");
  fs::permissions(path("bin/uname"), fs::perms::owner_all);
  // An installation without that part.
  os::Command bare = command("pil", {"run", "--board", "lab"});
  copy_installation("bare");
  bare.arguments[0] = path("bare/bin/pil");
  EXPECT_THAT(os::run(bare, std::chrono::minutes(1)).output, HasSubstr("scripts/build-aarch64"));
}

TEST_F(Deploy, ACopyThatFailsLeavesNothingAndTwoAtOnceLeaveOne) {
  set_up_board("ssh");
  write("board/.bashrc", "ulimit -f 1000; trap '' XFSZ\n");
  const Ran failed = pil();
  EXPECT_EQ(failed.code, 3);
  EXPECT_THAT(failed.output, AllOf(HasSubstr("can't be given an agent"), HasSubstr("tar:")));
  EXPECT_THAT(versions(), IsEmpty());

  write("board/.bashrc", "");
  const auto other = start_pil({}, "other");
  EXPECT_EQ(pil().code, 0);
  EXPECT_EQ(finish(*other, std::chrono::seconds(120), "other").code, 0);
  EXPECT_THAT(versions(), SizeIs(1));
}

}  // namespace
}  // namespace sil::testing
