// `sil-agent --listen`: who may reach it, its queue and its limits.
#include <fmt/core.h>

#include "common/os/system.h"
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

class StandingAgent : public OnEachWay {
 protected:
  [[nodiscard]] static std::string target() { return GetParam() == "gpu" ? "gpu" : "cpu"; }

  std::string start(Words arguments = {}) {
    arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0", "--target", target()});
    return start_agent(arguments);
  }

  void start_as_lab(const Words& arguments) {
    add_board("lab", fmt::format("address = '{}'", start(arguments)));
  }
};

TEST_P(StandingAgent, GivesTheSameResultsAsALocalRun) {
  write_scale_suite(R"(many = { kernel = "scale", params = { n = "1..3000" } }
large = { kernel = "off", params = { n = [5, 3000001] } })");
  write("k.cu",
        "#include \"inc/k.cuh\"\n__global__ void off(int n, const float* x, float* y) { INDEX; "
        "if (i < n) y[i] = 2 * x[i] + (i == 2999999); }");
  write("inc/k.cuh", kScaleKernel);
  start_as_lab({});
  const Ran remote = pil();
  EXPECT_EQ(remote.code, 1) << remote.output;
  EXPECT_EQ(remote.verdict("many"), "pass");
  EXPECT_THAT(remote.message("large", "mismatch"), HasSubstr("y[2999999]"));
  const Ran local = run("sil", {"--target", target()});
  for (const char* name : {"many", "large"}) {
    EXPECT_EQ(remote.test(name)["cases"].back()["outputs"],
              local.test(name)["cases"].back()["outputs"]);
  }
  agents_.back().kill();
  EXPECT_EQ(pil().code, 3);
}

TEST_P(StandingAgent, ListensOnlyWhereItIsSafe) {
  for (const char* address :
       {"0.0.0.0:0", "[::]:0", "[::ffff:0.0.0.0]:0", "unix-abstract:agent", "unix-abstract:0"}) {
    const os::Finished refused = call("sil-agent", {"--listen", address});
    EXPECT_EQ(refused.status.code, 2);
    EXPECT_THAT(refused.output, HasSubstr("mutual TLS"));
  }
  for (const char* file : {"empty/ca.pem", "empty/cert.pem", "empty/key.pem"}) write(file, "");
  EXPECT_EQ(call("sil-agent", {"--listen", "127.0.0.1:0", "--tls", "empty"}).status.code, 2);

  const std::string socket = "unix:" + path("agent.sock").string();
  add_board("lab",
            fmt::format("address = '{}'", start_agent({"--listen", socket, "--target", target()})));
  EXPECT_EQ(fs::status(path("agent.sock")).permissions() & ~fs::perms::owner_all, fs::perms::none);
  EXPECT_THAT(call("sil-agent", {"--listen", socket}).output,
              HasSubstr("another program is listening"));
  write_scale_suite();
  EXPECT_EQ(pil().code, 0);
}

TEST_P(StandingAgent, TakesOnlyClientsOfItsAuthority) {
  ASSERT_EQ(call("pil", {"certs", "ours", "127.0.0.1"}).status.code, 0);
  ASSERT_EQ(call("pil", {"certs", "theirs", "127.0.0.1"}).status.code, 0);
  const std::string key = os::read_file(path("ours/client/key.pem"));
  EXPECT_THAT(call("pil", {"certs", "ours", "orin.lab,10.0.0.5"}).output, HasSubstr("was kept"));
  EXPECT_EQ(os::read_file(path("ours/client/key.pem")), key);
  EXPECT_EQ(fs::status(path("ours/client/key.pem")).permissions() & ~fs::perms::owner_all,
            fs::perms::none);
  // This one trusts the agent, but the agent must not trust it.
  fs::copy_file(path("ours/client/ca.pem"), path("theirs/client/ca.pem"),
                fs::copy_options::overwrite_existing);

  const std::string address = fmt::format("address = '{}'\n", start({"--tls", "ours/127.0.0.1"}));
  add_board("lab", address + "tls = 'ours/client'");
  add_board("plain", address);
  add_board("stranger", address + "tls = 'theirs/client'");
  add_board("agent", address + "tls = 'ours/orin.lab'");
  add_board("misnamed",
            fmt::format("address = '{}'\ntls = 'ours/client'", start({"--tls", "ours/orin.lab"})));
  write_scale_suite();
  for (const char* board : {"plain", "stranger", "agent", "misnamed"}) {
    const Ran refused = run("pil", {"--board", board});
    EXPECT_EQ(refused.code, 3) << board;
    EXPECT_THAT(refused.output,
                AllOf(HasSubstr("can't be reached"), HasSubstr("Is the agent running")));
  }
  EXPECT_FALSE(fs::exists(path("board/.cache/silpil/blobs")));
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(StandingAgent, AnEmptyTlsFolderNameIsAMistake) {
  for (const os::Finished& refused :
       {call("sil-agent", {"--listen", "127.0.0.1:0", "--tls", ""}),
        call("pil", {"board", "add", "lab", "--address", "127.0.0.1:1", "--tls", ""})}) {
    EXPECT_EQ(refused.status.code, 2);
    EXPECT_THAT(refused.output, AllOf(HasSubstr("--tls"), HasSubstr("is empty")));
  }
  EXPECT_FALSE(fs::exists(path("boards.toml")));
  add_board("lab", "address = '127.0.0.1:1'\ntls = ''");
  write_scale_suite();
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.output, HasSubstr("`tls` is empty"));
}

TEST_P(StandingAgent, AKeyThatDoesNotFitItsCertificateIsNamedOnEitherSide) {
  ASSERT_EQ(call("pil", {"certs", "certs", "127.0.0.1"}).status.code, 0);
  add_board("lab", fmt::format("address = '{}'\ntls = 'certs/client'",
                               start({"--tls", "certs/127.0.0.1"})));
  write_scale_suite();
  const std::string other_key = os::read_file(path("certs/authority/key.pem"));
  for (const auto& [key, words] : std::map<std::string, std::string>{
           {other_key, "key.pem does not fit the certificate"},
           {other_key.substr(0, other_key.size() / 2), "key.pem holds no private key"}}) {
    write("certs/client/key.pem", key);
    write("certs/127.0.0.1/key.pem", key);
    for (const os::Finished& refused :
         {call("sil-agent", {"--listen", "127.0.0.1:0", "--tls", "certs/127.0.0.1"}),
          call("pil", {"run", "--board", "lab"})}) {
      EXPECT_EQ(refused.status.code, 2);
      EXPECT_THAT(refused.output, AllOf(HasSubstr(words), HasSubstr("copy")));
    }
  }
}

TEST_P(StandingAgent, WithCertificatesItListensBeyondLoopback) {
  SIL_NEEDS(os::run({{"unshare", "-rn", "true"}}, 30s).status.succeeded(), "user namespaces");
  ASSERT_EQ(call("pil", {"certs", "certs", "orin.lab"}).status.code, 0);
  // In a network of its own.
  EXPECT_THAT(
      start_agent({"--listen", "0.0.0.0:50051", "--tls", "certs/orin.lab", "--target", target()},
                  {}, {"unshare", "-rn"}),
      HasSubstr(":50051"));
}

TEST_P(StandingAgent, ServesAPythonClientAndTellsItsHealth) {
  ASSERT_EQ(call("pil", {"certs", "certs", "127.0.0.1"}).status.code, 0);
  const auto client = python_client({start({"--tls", "certs/127.0.0.1"}), "--tls", "certs/client"});
  SIL_NEEDS(client, "python3-grpcio and python3-protobuf");
  const os::Finished ran = os::run(*client, 5min);
  EXPECT_EQ(ran.status.code, 0) << ran.output;
  EXPECT_THAT(ran.output, AllOf(HasSubstr("health: SERVING"), HasSubstr("[12.0, 24.0, 36.0]")));

  const std::string broken = start_agent({"--listen", "127.0.0.1:0", "--target", "gpu"},
                                         {{"CUDA_VISIBLE_DEVICES", "none"}});
  EXPECT_THAT(os::run(python_client({broken}).value(), 5min).output,
              HasSubstr("health: NOT_SERVING"));
}

TEST_P(StandingAgent, ClientsSeeTheQueueAndAFullOneRefuses) {
  start_as_lab({"--parallel-runs", "1", "--queue-limit", "1"});
  write_gated_suite();
  const auto first = start_held();
  const auto second = start_pil({"--filter", "after"}, "second");
  EXPECT_TRUE(eventually([&] {
    return os::read_file(path("second.log")).find("queue, behind 1 client") != std::string::npos;
  }));
  const Ran third = finish(*start_pil({}, "third"), 60s, "third");
  EXPECT_EQ(third.code, 3);
  EXPECT_THAT(third.output, HasSubstr("its queue is full"));

  fs::remove(path("gate"));
  EXPECT_EQ(finish(*first).code, 0);
  EXPECT_EQ(finish(*second, 120s, "second").code, 0);
}

TEST_P(StandingAgent, RefusesWhatIsPastItsLimits) {
  start_as_lab({"--tensor-limit", "1MB", "--cache-limit", "4MB"});
  write_scale_suite(R"(small = { kernel = "scale" }
large = { kernel = "scale", params = { n = 200000 } }
wordy = { kernel = "scale", source = "wordy.cu" })");
  write("wordy.cu", kScaleKernel + std::string(3'000'000, ' '));
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 2);
  EXPECT_EQ(ran.verdict("small"), "pass");
  EXPECT_THAT(ran.message("large", "out-of-memory"), HasSubstr("--tensor-limit"));
  EXPECT_THAT(ran.message("wordy", "build-error"), HasSubstr("--cache-limit"));
  EXPECT_LT(fs::file_size(path("results.json")), 100'000);
}

TEST_P(StandingAgent, KeepsItsCacheWithinTheLimitAndRebuildsWhatLeftIt) {
  start_as_lab({"--cache-limit", "2000", "--parallel-runs", "1"});
  write_gated_suite();
  const auto started = start_held();
  EXPECT_TRUE(eventually([&] {
    std::uintmax_t bytes = 0;
    std::error_code gone;
    for (const fs::path& blob : os::entries_of(path("board/.cache/silpil/blobs")))
      bytes += fs::file_size(blob, gone);
    return bytes <= 2000;
  }));
  fs::remove(path("gate"));
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_P(StandingAgent, CodeRunsInItsWorkFolderEvenAfterTheCacheWasDeleted) {
  start_as_lab({});
  EXPECT_TRUE(eventually([&] { return on_board("sil-worker").empty(); }));
  fs::remove_all(path("board/.cache"));
  write("k.cpp",
        "#include <cstdio>\nvoid litter(int* y) { fclose(fopen(\"litter\", \"w\")); *y = 1; }");
  write("sil.toml", R"([tests.litter]
source = "k.cpp"
entry = "litter"
args = ["out int y[1]"]
expected = { y = [1] })");
  EXPECT_EQ(pil().code, 0);
  EXPECT_FALSE(fs::exists(path("litter")));
}

SIL_ON_WAYS(StandingAgent, "tcp", "gpu");

}  // namespace
}  // namespace sil::testing
