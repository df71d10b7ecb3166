// Runs in which some process is killed at a random moment. SIL_TEST_KILLS says how many.
#include <fmt/format.h>

#include <csignal>
#include <random>

#include "common/os/system.h"
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;
using ::testing::AnyOf;
using ::testing::IsEmpty;

constexpr const char* kStandingAgent = "the standing agent";

const std::map<std::string, std::string> kRightVerdicts = {{"first", "pass"},
                                                           {"wrong", "fail mismatch"},
                                                           {"beyond", "fail out-of-bounds"},
                                                           {"last", "pass"}};

class RandomKills : public OnEachWay {
 protected:
  void write_kernels(int edition) const {
    write("k.cu", kScaleKernel + fmt::format(R"(// {}
__global__ void wrong(int n, const float* x, float* y) {{ INDEX; if (i < n) y[i] = 2 * x[i] + (i == 99); }}
__global__ void beyond(int n, const float* x, float* y) {{ INDEX; if (i < n) y[i] = 2 * x[i]; if (i == n) y[i] = 0; }}
)",
                                             edition));
  }

  // A test has its right verdict, or says that it was cut short. A run that did not finish says so.
  static void check(const Ran& ran) {
    if (ran.results.is_null()) return;
    bool is_whole = ran.results["tests"].size() == kRightVerdicts.size();
    for (const Json& test : ran.results["tests"]) {
      const std::string& right = kRightVerdicts.at(test["name"]);
      if (ran.verdict(test["name"]) == right) continue;
      is_whole = false;
      ASSERT_NE(test["verdict"], "pass") << ran.output;
      for (const Json& finding : test["findings"]) {
        if (right == "fail " + finding["kind"].get<std::string>()) continue;
        ASSERT_THAT(finding["kind"].get<std::string>(),
                    AnyOf("target-lost", "out-of-memory", "reference-error"))
            << ran.output;
      }
    }
    ASSERT_NE(ran.code, 0);
    ASSERT_TRUE(ran.results["complete"] == false ||
                ran.results["tests"].size() == kRightVerdicts.size());
    ASSERT_TRUE(!is_whole || ran.results["complete"] == false || ran.code != 3) << ran.output;
  }

  void restart_agent_if_dead(bool was_hit) {
    if (!was_hit) return;
    ASSERT_TRUE(agents_.back().wait_for(30s));
    agents_.clear();
    start_agent({"--listen", fmt::format("127.0.0.1:{}", board_port_), "--target",
                 GetParam() == "gpu" ? "gpu" : "cpu"});
  }

  // Returns the name of the program that it hit.
  std::string kill_one(std::mt19937& random, bool spares_agent) {
    std::vector<std::pair<int, std::string>> victims;
    for (const auto& process : processes()) victims.emplace_back(process);
    for (const char* program : {"sil-agent", "sil-worker"}) {
      for (const int id : on_board(program)) {
        std::erase_if(victims, [&](const auto& victim) { return victim.first == id; });
        // A child that an agent is starting still has that agent's name.
        const bool is_standing = !agents_.empty() && id == agents_.back().id();
        if (spares_agent && is_standing) continue;
        victims.emplace_back(id,
                             is_standing ? kStandingAgent : fmt::format("the board's {}", program));
      }
    }
    if (victims.empty()) return "none";
    const auto& victim = victims[random() % victims.size()];
    ::kill(victim.first, random() % 4 == 0 ? SIGTERM : SIGKILL);
    return victim.second;
  }

  // Open files, threads and kibibytes of the standing agent, once it has come to rest.
  std::array<std::size_t, 3> holdings() {
    EXPECT_TRUE(eventually([&] { return on_board("sil-worker").empty(); }));
    // An idle agent returns its free memory every second.
    std::this_thread::sleep_for(2500ms);
    const int id = agents_.back().id();
    return {os::entries_of(fmt::format("/proc/{}/fd", id)).size(),
            os::entries_of(fmt::format("/proc/{}/task", id)).size(), memory_of(id, "VmRSS")};
  }
};

TEST_P(RandomKills, LeaveNoLeakAndNoWrongVerdict) {
  const char* asked = std::getenv("SIL_TEST_KILLS");
  const int kills = asked != nullptr ? std::atoi(asked) : 25;
  set_up_board(GetParam());
  write_scale_suite(R"(first = { kernel = "scale", params = { n = "1..5000" } }
wrong = { kernel = "wrong" }
beyond = { kernel = "beyond" }
last = { kernel = "scale", params = { n = [70000, 80000] } })");
  write_kernels(0);
  ASSERT_EQ(pil().code, 1);
  auto usual = Clock::duration::max();
  for (int sample = 0; sample < 3; ++sample) {
    const auto start = Clock::now();
    ASSERT_EQ(pil().code, 1);
    usual = std::min(usual, Clock::now() - start);
  }

  std::mt19937 random(7);
  std::map<std::string, int> hits;
  std::optional<std::array<std::size_t, 3>> at_half_time;
  // A run that ended before its kill does not count.
  for (int round = 0; round - hits["none"] < kills; ++round) {
    ASSERT_LT(round, 3 * kills);
    SCOPED_TRACE(round);
    // In the second half one standing agent lives through everything, so that its leaks add up.
    const bool spares_agent = round >= kills / 2;
    if (spares_agent && !at_half_time && !agents_.empty()) {
      // An agent keeps the observer's library open from its first build on.
      write_kernels(3 * kills);
      ASSERT_EQ(pil().code, 1);
      at_half_time = holdings();
    }
    const bool builds = round % 25 == 10;
    if (builds) write_kernels(round);
    std::filesystem::remove(path("results.json"));
    const auto started = start_pil();
    std::this_thread::sleep_for((builds ? usual + 1s : usual) * (random() % 900) / 1000);
    const std::string victim = kill_one(random, spares_agent);
    ++hits[victim];
    const Ran ran = finish(*started, 60s);
    ++hits[fmt::format("exit {}", ran.code)];
    ASSERT_NO_FATAL_FAILURE(check(ran));
    ASSERT_NO_FATAL_FAILURE(restart_agent_if_dead(victim == kStandingAgent));
    if (!builds && round % 4 != 0) continue;
    const Ran resumed = pil({"--resume"});
    ASSERT_EQ(resumed.code, 1) << resumed.output;
    for (const auto& [name, right] : kRightVerdicts)
      ASSERT_EQ(resumed.verdict(name), right) << resumed.output;
  }
  for (const auto& [what, count] : hits) fmt::print("{}: {}\n", what, count);

  // This also removes what killed agents left.
  ASSERT_EQ(pil().code, 1);
  if (at_half_time) {
    auto now = holdings();
    for (int look = 0; look < 12 && now[0] > at_half_time->at(0); ++look) now = holdings();
    EXPECT_LE(now[0], at_half_time->at(0));
    fmt::print("files, threads and KiB: {} at half time, {} at the end\n",
               fmt::join(*at_half_time, " "), fmt::join(now, " "));
    // gRPC keeps a few threads, and malloc some memory, for the next burst.
    EXPECT_LE(now[1], at_half_time->at(1) + 8);
    // A sanitizer keeps memory that was freed, and ASan reports leaks itself when the agent ends.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    EXPECT_LE(now[2], at_half_time->at(2) + (8 << 10));
#endif
    ::kill(agents_.back().id(), SIGTERM);
    EXPECT_TRUE(agents_.back().wait_for(30s));
  }
  EXPECT_TRUE(eventually([&] { return processes().empty() && on_board("").empty(); }));
  EXPECT_THAT(os::entries_of(path("board/.cache/silpil/scratch")), IsEmpty());
  EXPECT_THAT(os::entries_of(path(".cache/scratch")), IsEmpty());
}

SIL_ON_WAYS(RandomKills, "ssh", "tcp", "gpu");

}  // namespace
}  // namespace sil::testing
