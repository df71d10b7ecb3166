// An agent without TLS serves only its own user.
#include <fmt/core.h>

#include <csignal>

#include "common/os/system.h"
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Strangers : public Lab {
 protected:
  void SetUp() override {
    SIL_NEEDS(::geteuid() == 0 && os::find_program("setpriv"), "root, to become another user");
    SIL_NEEDS(python_client({}), "python3-grpcio and python3-protobuf");
    write_scale_suite();
    fs::permissions(path(), fs::perms::all);
  }

  static os::Finished run_as_stranger(os::Command command) {
    command.arguments.insert(command.arguments.begin(),
                             {"setpriv", "--reuid=4242", "--regid=4242", "--clear-groups"});
    return os::run(command, 1min);
  }

  [[nodiscard]] os::Finished run_pil_as_stranger() const {
    if (!fs::exists(path("copy"))) copy_installation("copy");
    os::Command theirs = command("pil", {"run", "--board", "lab"});
    theirs.arguments[0] = path("copy/bin/pil");
    return run_as_stranger(theirs);
  }

  std::string listen_on(const std::string& address, const Words& prefix = {}) {
    return start_agent({"--listen", address, "--target", "cpu"}, {}, prefix);
  }

  void expect_only_own_user_at(const std::string& address) const {
    const os::Finished refused = run_as_stranger(*python_client({address}));
    EXPECT_THAT(refused.output, AllOf(HasSubstr("PERMISSION_DENIED"), HasSubstr(refusal_)))
        << address;
    EXPECT_THAT(os::run(*python_client({address}), 5min).output, HasSubstr("[12.0, 24.0, 36.0]"))
        << address;
  }

  std::string refusal_ =
      "serves only its own user, " + os::user_name() + ", and this connection is another user's";
};

TEST_F(Strangers, AreToldWhyAndLeaveNothing) {
  add_board("lab", fmt::format("address = '{}'", listen_on("127.0.0.1:0")));
  const os::Finished refused = run_pil_as_stranger();
  EXPECT_EQ(refused.status.code, 3);
  EXPECT_THAT(refused.output, AllOf(HasSubstr(refusal_), HasSubstr("--tls")));
  EXPECT_FALSE(fs::exists(path("board/.cache/silpil/blobs")));
  ::kill(agents_.back().id(), SIGTERM);
  EXPECT_TRUE(agents_.back().wait_for(15s).value().succeeded());
}

TEST_F(Strangers, AreRefusedOverIpv4) { expect_only_own_user_at(listen_on("127.0.0.2:0")); }

TEST_F(Strangers, AreRefusedOverIpv6AndMappedAddresses) {
  SIL_NEEDS(!os::first_line_of("/proc/net/if_inet6").empty(), "IPv6");
  listen_on("localhost:0");
  for (const char* host : {"127.0.0.1", "[::1]", "[::ffff:127.0.0.1]"})
    expect_only_own_user_at(fmt::format("{}:{}", host, board_port_));
  listen_on("[::ffff:127.0.0.1]:0");
  expect_only_own_user_at(fmt::format("127.0.0.1:{}", board_port_));
}

TEST_F(Strangers, AreRefusedOnAUnixSocketEvenIfItsFileIsOpenToAll) {
  const std::string address = listen_on("unix:" + path("agent.sock").string());
  add_board("lab", fmt::format("address = '{}'", address));
  EXPECT_THAT(run_pil_as_stranger().output, HasSubstr("for its own user alone"));
  fs::permissions(path("agent.sock"), fs::perms::all);
  expect_only_own_user_at(address);
}

TEST_F(Strangers, AnAgentThatCannotTellUsersApartServesNobody) {
  SIL_NEEDS(os::run({{"unshare", "--user", "true"}}, 30s).status.succeeded(), "user namespaces");
  // There, every other user is shown as nobody too.
  const std::string address =
      listen_on("127.0.0.1:0", {"unshare", "--user", "--map-user=65534", "--map-group=65534"});
  EXPECT_THAT(run_as_stranger(*python_client({address})).output,
              HasSubstr("can't tell whose this connection is"));
}

using OwnUser = Lab;

TEST_F(OwnUser, IsServedThroughAForwardedPort) {
  SIL_NEEDS_SSHD();
  start_sshd();
  const std::string address = start_agent({"--listen", "127.0.0.1:0", "--target", "cpu"});
  const std::string socket = path("forwarded.sock");
  const os::Process ssh(
      {{sshd_->client_for(sshd_->port()) / "ssh", "-N", "-L", socket + ":" + address, "orin"}}, {});
  ASSERT_TRUE(eventually([&] { return fs::exists(socket); }));
  add_board("lab", fmt::format("address = 'unix:{}'", socket));
  write_scale_suite();
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

}  // namespace
}  // namespace sil::testing
