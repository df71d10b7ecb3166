// What a board's login script can do to `pil`.
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kGuard = "case $- in *i*) ;; *) return ;; esac";

class LoginScript : public Lab {
 protected:
  void SetUp() override {
    SIL_NEEDS_SSHD();
    set_up_board("ssh");
    write_scale_suite();
  }

  void expect_error(const std::string& script, const std::string& words) const {
    write("board/.bashrc", script + "\n");
    const Ran ran = finish(*start_pil(), 15s);
    EXPECT_EQ(ran.code, 3) << script;
    EXPECT_THAT(ran.output, AllOf(HasSubstr(words), HasSubstr(kGuard))) << script;
  }

  void expect_pass(const std::string& script) const {
    write("board/.bashrc", script + "\n");
    const Ran ran = pil();
    EXPECT_EQ(ran.code, 0) << script << "\n" << ran.output;
  }
};

TEST_F(LoginScript, ThatWaitsForInputIsNamedWithAFixThatWorks) {
  for (const char* script : {"read -p 'Which ROS? ' answer", "cat >/dev/null",
                             "until [ \"$answer\" = y ]; do echo 'Agree?'; read answer; done"}) {
    expect_error(script, "its login script waits for input");
  }
  expect_error("read answer; [ \"$answer\" = y ] || exit 1", "login script ask for input");
  expect_pass(kGuard + std::string("\nread answer"));
}

TEST_F(LoginScript, ThatIsOnlySlowGetsANote) {
  write("board/.bashrc", "sleep 13\n");
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("its login script is slow"));
}

TEST_F(LoginScript, ThatPrintsFromTheBackgroundIsNamed) {
  expect_pass("");
  for (const char* script :
       {"for i in $(seq 3000); do echo tick; sleep 0.01; done &",
        "for i in $(seq 3000); do printf .; sleep 0.01; done &", "timeout 30 yes &"}) {
    expect_error(script, "prints from the background");
  }
}

TEST_F(LoginScript, ThatPrintsIntoARunIsNoVerdict) {
  write_gated_suite();
  write("board/.bashrc", "for i in $(seq 3000); do if grep -q h " + path("calls").string() +
                             "; then echo 'Battery low'; break; fi; sleep 0.1; done &\n");
  const Ran ran = finish(*start_held(), 15s);
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.message("held", "target-lost"), HasSubstr("background (\"Battery low\")"));
}

TEST_F(LoginScript, ThatFloodsStderrDoesNoHarm) { expect_pass("head -c 5000000 /dev/zero >&2 &"); }

}  // namespace
}  // namespace sil::testing
