#include <csignal>

#include "tests/boards/lab.h"
#include "tests/boards/slurm_cluster.h"

namespace sil::testing {
namespace {
using ::testing::AllOf;
using ::testing::HasSubstr;

class Slurm : public Lab {
 protected:
  void SetUp() override { SIL_NEEDS(SlurmCluster::is_possible(), "root, slurmctld and slurmd"); }

  void start_cluster(bool has_gpu = false) {
    environment_["SLURM_CONF"] = cluster_.emplace(has_gpu).configuration();
  }

  // Waits until the second of three tasks is in the test `held`, and the others have ended.
  std::unique_ptr<os::Process> start_held_array() {
    start_cluster();
    write_gated_suite();
    write("gate", "");
    auto started =
        start("sil", {"run", "--target", "cpu", "--slurm", "3", "--json", "results.json"});
    EXPECT_TRUE(eventually([&] {
      return calls().find('h') != std::string::npos &&
             cluster_->ask({"squeue", "-h", "-o", "%K"}) == "2\n";
    }));
    return started;
  }

  std::optional<SlurmCluster> cluster_;
};

TEST_F(Slurm, RunsAJobArrayAndMergesIt) {
  start_cluster();
  write_scale_suite(
      "a.kernel = 'scale'\n\"it's $(b)\" = { kernel = 'scale', grid = 'G' }\nc.kernel = "
      "'scale'\nleft_out.kernel = 'no'");
  const Ran ran =
      run("sil", {"--slurm", "9", "--filter", "?", "--filter", "it's $(b)", "-DG=1", "--seed", "4",
                  "--slurm-option=--comment=two words", "--junit", "junit.xml"});
  EXPECT_EQ(ran.code, 1) << ran.output;
  EXPECT_THAT(ran.output, AllOf(HasSubstr("3 tests in 3 shards"), HasSubstr("shard 2: 1 failed"),
                                HasSubstr("1 failed, 2 passed")));
  EXPECT_EQ(ran.results["seed"], 4);
  EXPECT_EQ(ran.verdict("it's $(b)"), "fail unwritten");
  EXPECT_THAT(os::read_file(path("junit.xml")), HasSubstr("tests=\"3\" failures=\"1\""));
  EXPECT_THAT(cluster_->ask({"squeue", "-h", "-r", "--states=all", "--sort=i", "-o", "%K %T %k"}),
              HasSubstr("2 FAILED two words"));

  const Ran refused = run("sil", {"--slurm", "2", "-DG=1", "--slurm-option=--partition=none"});
  EXPECT_EQ(refused.code, 3);
  EXPECT_THAT(refused.output, HasSubstr("nvalid partition"));
}

TEST_F(Slurm, ATaskThatIsEndedLeavesTheRunIncomplete) {
  const auto started = start_held_array();
  cluster_->ask({"scancel", "--name=silpil"});
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 3) << ran.output;
  EXPECT_EQ(ran.results["complete"], false);
  EXPECT_EQ(ran.results["tests"].size(), 2);
  EXPECT_THAT(ran.output, HasSubstr("shard 2: its task ended as CANCELLED"));
}

TEST_F(Slurm, CtrlCCancelsTheJob) {
  const auto started = start_held_array();
  ::kill(started->id(), SIGINT);
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 130) << ran.output;
  EXPECT_EQ(ran.results["tests"].size(), 2);
  EXPECT_TRUE(eventually([&] { return cluster_->ask({"squeue", "-h"}).empty(); }));
}

TEST_F(Slurm, AClusterWithGpusIsAskedForOneAndNeverFallsBack) {
  start_cluster(true);
  write_scale_suite();
  const Ran ran = run("sil", {"--slurm", "1"});
  EXPECT_EQ(ran.code, machine_has_gpu() ? 0 : 3) << ran.output;
  EXPECT_THAT(cluster_->ask({"squeue", "-h", "--states=all", "-o", "%b"}), HasSubstr("gpu:1"));
}

}  // namespace
}  // namespace sil::testing
