// `pil` against a standing agent, where sources and tensors travel in the stream.
#include "tests/e2e/project.h"

namespace sil::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Board : public OnEachTarget {
 protected:
  void start_agent(const std::string& address) {
    os::DescriptorPair output = os::make_pipe();
    os::Command agent = command("sil-agent", {"--listen", address, "--target", GetParam()});
    agent.environment["SIL_CACHE_DIR"] = path(".board").string();
    agent_.emplace(agent, std::map<int, int>{{STDOUT_FILENO, output.second.get()}});
    output.second = {};
    std::string line;
    for (char c = 0; os::read_exactly(output.first.get(), &c, 1) && c != '\n';) line += c;
    ASSERT_TRUE(line.starts_with("listening on "));
    write("boards.toml", "[boards.lab]\naddress = '" + line.substr(13) + "'\n");
  }

  std::optional<os::Process> agent_;
};

TEST_P(Board, GivesTheSameResultsAsALocalRun) {
  write("k.cu",
        "#include \"inc/k.cuh\"\n__global__ void off(int n, const float* x, float* y) { INDEX; "
        "if (i < n) y[i] = 2 * x[i] + (i == 2999999); }");
  write("inc/k.cuh", kScaleKernel);
  write("r.cpp", kScaleReference);
  write("sil.toml", kScaleDefaults + std::string(R"([tests]
many = { kernel = "scale", params = { n = "1..3000" } }
large = { kernel = "off", params = { n = [5, 3000001] } })"));
  start_agent("127.0.0.1:0");
  const Ran remote = run("pil", {"--board", "lab"});
  EXPECT_EQ(remote.code, 1) << remote.output;
  EXPECT_EQ(remote.verdict("many"), "pass");
  EXPECT_THAT(remote.message("large", "mismatch"), HasSubstr("y[2999999]"));
  const Ran local = sil();
  for (const char* name : {"many", "large"}) {
    EXPECT_EQ(remote.test(name)["cases"].back()["outputs"],
              local.test(name)["cases"].back()["outputs"]);
  }
  agent_->kill();
  EXPECT_EQ(run("pil", {"--board", "lab"}).code, 3);
}

TEST_P(Board, ListensOnlyWhereItIsSafe) {
  const os::Finished everywhere = os::run(command("sil-agent", {"--listen", "0.0.0.0:0"}), 30s);
  EXPECT_EQ(everywhere.status.code, 2);
  EXPECT_THAT(everywhere.output, HasSubstr("mutual TLS"));

  const std::string socket = "unix:" + path("agent.sock").string();
  start_agent(socket);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path("agent.sock")).permissions() & ~perms::owner_all,
            perms::none);
  EXPECT_THAT(os::run(command("sil-agent", {"--listen", socket}), 30s).output,
              HasSubstr("another program is listening"));
  const Ran unknown = run("pil", {"--board", "other"});
  EXPECT_EQ(unknown.code, 2);
}

SIL_ON_EACH_TARGET(Board);

}  // namespace
}  // namespace sil::testing
