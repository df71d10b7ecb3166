// What goes wrong between a host and a board loses no result and leaves no process.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr auto kPromisedNotice = 15s;
const Variables kOneAtATime = {{"SIL_PARALLEL_RUNS", "1"}};

class Fault : public OnEachWay {
 protected:
  std::unique_ptr<os::Process> start() {
    set_up_board(GetParam(), kOneAtATime);
    write_gated_suite();
    return start_held();
  }

  [[nodiscard]] int agent() const { return on_board("sil-agent").at(0); }

  Ran expect_loss(os::Process& started) {
    Ran ran = finish(started, kPromisedNotice);
    EXPECT_EQ(ran.code, 3) << ran.output;
    EXPECT_EQ(ran.results["complete"], false);
    EXPECT_EQ(ran.verdict("before"), "pass");
    EXPECT_EQ(ran.verdict("held"), "error target-lost");
    expect_no_worker();
    return ran;
  }

  void expect_no_worker() {
    EXPECT_TRUE(eventually([&] { return on_board("sil-worker").empty(); }));
  }

  // Over ssh, the agent must leave too.
  void expect_agent_as_before() {
    EXPECT_TRUE(eventually([&] { return on_board("sil-agent").size() == agents_.size(); }));
  }

  void expect_resumption() {
    fs::remove(path("gate"));
    write("calls", "");
    const Ran ran = pil({"--resume"});
    EXPECT_EQ(ran.code, 0) << ran.output;
    EXPECT_EQ(ran.results["complete"], true);
    EXPECT_EQ(ran.results["tests"].size(), 3);
    EXPECT_EQ(ran.test("before")["resumed"], true);
    EXPECT_THAT(calls(), Not(HasSubstr("b")));
    EXPECT_THAT(calls(), HasSubstr("h"));
  }
};

TEST_P(Fault, AgentKilled) {
  const auto started = start();
  ::kill(agent(), SIGKILL);
  EXPECT_THAT(expect_loss(*started).output, HasSubstr("was lost"));
}

TEST_P(Fault, AgentFrozen) {
  const auto started = start();
  const int frozen = agent();
  ::kill(frozen, SIGSTOP);
  EXPECT_THAT(expect_loss(*started).output, HasSubstr("has not answered"));
  ::kill(frozen, SIGCONT);
  expect_agent_as_before();
  expect_resumption();
}

TEST_P(Fault, AgentRestarted) {
  const auto started = start();
  // As at a shutdown. The worker's end must not be taken for a crash of the code.
  for (const char* program : {"sil-worker", "sil-agent"}) {
    for (const int id : on_board(program)) ::kill(id, SIGTERM);
  }
  if (GetParam() != "ssh") {
    EXPECT_EQ(agents_.back().wait_for(30s).value().code, 0);
    start_agent({"--listen", fmt::format("127.0.0.1:{}", board_port_), "--target",
                 GetParam() == "gpu" ? "gpu" : "cpu"});
  }
  expect_loss(*started);
  expect_resumption();
}

TEST_P(Fault, LinkCut) {
  const auto started = start();
  link_->cut();
  expect_loss(*started);
  expect_agent_as_before();
}

TEST_P(Fault, HostKilled) {
  const auto started = start();
  EXPECT_TRUE(eventually([&] { return !read_results(0).results["tests"].empty(); }));
  started->kill();
  const Ran ran = read_results(0);
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.verdict("before"), "pass");
  expect_no_worker();
  expect_agent_as_before();
  expect_resumption();
}

TEST_P(Fault, WorkerKilledForMemory) {
  const auto started = start();
  for (const int id : on_board("sil-worker")) {
    EXPECT_EQ(os::read_file(fmt::format("/proc/{}/oom_score_adj", id)), "1000\n");
    ::kill(id, SIGKILL);
  }
  const Ran ran = finish(*started, kPromisedNotice);
  EXPECT_EQ(ran.code, 3) << ran.output;
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.verdict("held"), "error out-of-memory");
  EXPECT_EQ(ran.verdict("after"), "pass");
  expect_resumption();
}

TEST_P(Fault, AgentOutOfMemory) {
  const auto started = start();
  // Less than the next test's arrays need, once those of this one are gone.
  const rlimit limit{memory_of(agent(), "VmSize") * 1024 - (std::size_t{1} << 30), RLIM_INFINITY};
  ASSERT_EQ(::prlimit(agent(), RLIMIT_AS, &limit, nullptr), 0);
  fs::remove(path("gate"));
  const Ran ran = finish(*started, kPromisedNotice);
  EXPECT_EQ(ran.code, 3) << ran.output;
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.verdict("before"), "pass");
  if (GetParam() != "ssh") expect_no_worker();
}

TEST_P(Fault, ASlowLinkIsNoFault) {
  set_up_board(GetParam());
  // 20 MB take 16 s each way, which is longer than a dead link is given.
  write("k.cpp",
        "void fill(int n, const int* x, int* y) { for (int i = 0; i < n; ++i) y[i] = x[2 * i]; }");
  write("sil.toml", R"([tests.fill]
source = "k.cpp"
entry = "fill"
args = ["int n", "in int x[2 * n]", "out int y[n]"]
reference = "k.cpp:fill"
params = { n = 2500000 }
inputs = { x = "permutation" })");
  link_->slow_down(10e6, 50ms);
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

SIL_ON_WAYS(Fault, "ssh", "tcp", "gpu");

using Machine = Lab;

TEST_F(Machine, DiskFull) {
  SIL_NEEDS(os::run({{"unshare", "-rm", "true"}}, 30s).status.succeeded(), "user namespaces");
  const std::string disk = path("board").string();
  add_board("lab", fmt::format(
                       "address = '{}'",
                       start_agent({"--listen", "127.0.0.1:0", "--target", "cpu"}, kOneAtATime,
                                   {"unshare", "-rm", "sh", "-c",
                                    R"(mount -t tmpfs -o size=8m disk "$0" && exec "$@")", disk})));
  write_gated_suite();
  ASSERT_EQ(pil().code, 0);
  // `before` needs no more room, but the next test's build does.
  write("k.cu", kScaleKernel);
  write("r.cpp", kScaleReference);
  write("z.sil.toml", kScaleDefaults + std::string("[tests]\nscale = { kernel = 'scale' }"));
  const fs::path filler = fmt::format("/proc/{}/root{}/filler", agents_.back().id(), disk);
  for (const std::size_t room : {0, 40'000}) {
    const os::Descriptor file(::open(filler.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    ASSERT_FALSE(os::write_all(file.get(), std::string(8 << 20, 'x')));
    fs::resize_file(filler, fs::file_size(filler) - room);
    const Ran ran = pil();
    EXPECT_EQ(ran.code, 3) << ran.output;
    EXPECT_EQ(ran.results["complete"], false);
    EXPECT_THAT(ran.message("scale", "target-lost"), HasSubstr("its disk is full"));
    EXPECT_EQ(ran.verdict("before"), "pass");
  }
  fs::remove(filler);
  EXPECT_EQ(pil({"--resume"}).code, 0);
}

TEST_F(Machine, ACompilerThatWasKilledIsNoBuildError) {
  write("bin/g++", "#!/bin/sh\nkill -9 $$\n");
  fs::permissions(path("bin/g++"), fs::perms::owner_all);
  set_up_board("tcp", {{"SIL_CXX", path("bin/g++").string()}});
  write_scale_suite();
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.message("scale", "target-lost"), HasSubstr("out of memory"));
}

TEST_F(Machine, AFrozenLocalAgentIsExitThreeButASuspendedHostGoesOn) {
  write_gated_suite();
  write("gate", "");
  const auto start_sil = [&] {
    write("calls", "");
    auto started = std::make_unique<os::Process>(
        command("sil", {"run", "--target", "cpu", "--filter", "held"}), std::map<int, int>{});
    EXPECT_TRUE(eventually([&] { return !calls().empty(); }));
    return started;
  };
  const auto with_frozen_agent = start_sil();
  for (const auto& [id, name] : processes()) {
    if (name == "sil-agent") ::kill(id, SIGSTOP);
  }
  const auto suspended = start_sil();
  ::kill(suspended->id(), SIGSTOP);
  EXPECT_EQ(with_frozen_agent->wait_for(kPromisedNotice).value().code, 3);
  std::this_thread::sleep_for(2s);
  fs::remove(path("gate"));
  ::kill(suspended->id(), SIGCONT);
  EXPECT_EQ(suspended->wait_for(30s).value().code, 0);
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_F(Machine, ALossIsNoticedWhileAReferenceIsBusy) {
  set_up_board("tcp");
  write_gated_suite();
  write("quick.cpp", "void answer(char, int* y) { *y = 7; }");
  write("sil.toml", R"([tests.held]
source = "quick.cpp"
entry = "answer"
args = ["char letter", "out int y[1]"]
params = { letter = 104 }
reference = "gated.cpp:answer"
timeout = "300s")");
  const auto started = start_held();
  agents_.back().kill();
  EXPECT_EQ(finish(*started, kPromisedNotice).code, 3);
  EXPECT_THAT(processes(), IsEmpty());
}

}  // namespace
}  // namespace sil::testing
