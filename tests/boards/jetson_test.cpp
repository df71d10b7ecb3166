// The real aarch64 agent and workers, deployed through ssh and run by qemu on an old glibc.
#include "common/os/system.h"
#include "tests/boards/executed_kernels.h"
#include "tests/boards/jetson_trees.h"
#include "tests/boards/lab.h"
#include "tests/support/locations.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

Json without_nulls(const Json& conditions) {
  Json known;
  for (const auto& member : conditions.items()) {
    if (!member.value().is_null() && member.value() != Json::array())
      known[member.key()] = member.value();
  }
  return known;
}

using Conditions = Lab;

TEST_F(Conditions, AreRecordedForTheRunAndEachTest) {
  write_scale_suite();
  for (const JetsonTree& tree : jetson_trees()) {
    tree.write_to(path(tree.name));
    environment_["SIL_SYSTEM_ROOT"] = path(tree.name).string();
    const Ran ran = run("sil", {"--target", "cpu"});
    const Json wanted = Json::parse(tree.conditions);
    EXPECT_EQ(without_nulls(ran.results["target"]["conditions"]), wanted);
    EXPECT_EQ(without_nulls(ran.test("scale")["conditions"]), wanted);
    EXPECT_THAT(ran.output, HasSubstr(wanted["model"].get<std::string>()));
  }
}

TEST_F(Conditions, FollowTheBoardDuringARun) {
  jetson_trees()[0].write_to(path("nano"));
  set_up_board("tcp", {{"SIL_SYSTEM_ROOT", path("nano").string()}, {"SIL_PARALLEL_RUNS", "1"}});
  write_gated_suite();
  const auto started = start_held();
  write("nano/sys/class/thermal/thermal_zone2/temp", "90000\n");
  // Longer than the agent keeps a reading.
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
  fs::remove(path("gate"));
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.test("before")["conditions"]["gpu_celsius"], 41.5);
  EXPECT_EQ(ran.test("held")["conditions"]["gpu_celsius"], 90);
}

class EmulatedJetson : public Lab {
 protected:
  void SetUp() override {
    SIL_NEEDS_SSHD();
    SIL_NEEDS(os::find_program("qemu-aarch64"), "qemu-user");
    SIL_NEEDS(fs::exists(installation() / "libexec/silpil/aarch64") && fs::exists(cross_),
              "scripts/build-aarch64");
    write("bin/uname", "#!/bin/sh\necho aarch64\n");
    fs::permissions(path("bin/uname"), fs::perms::owner_all);
  }

  // With `for_gpu`, the board's target is its GPU. Its driver is then in driver/.
  void add_jetson(const JetsonTree& tree, const std::string& name, Variables for_gpu = {}) {
    tree.write_to(path(tree.name));
    const std::string target = for_gpu.empty() ? "cpu" : "gpu";
    for_gpu.insert({{"PATH", path("bin").string() + ":/usr/bin:/bin"},
                    {"SIL_LAUNCHER", os::find_program("qemu-aarch64")->string()},
                    {"QEMU_LD_PREFIX", (cross_ / "aarch64-conda-linux-gnu/sysroot").string()},
                    // A board has the C++ library beside its glibc.
                    {"QEMU_SET_ENV",
                     "LD_LIBRARY_PATH=" + path("driver").string() + ":" +
                         os::entries_of(cross_ / "lib/gcc/aarch64-conda-linux-gnu").at(0).string()},
                    {"SIL_CXX", (cross_ / "bin/aarch64-conda-linux-gnu-g++").string()},
                    {"SIL_SYSTEM_ROOT", path(tree.name).string()}});
    start_sshd();
    add_board(name, "ssh = 'orin'\ntarget = '" + target + "'\n" + environment_key(for_gpu));
  }

  const fs::path cross_ = source_root() / "build-aarch64/compiler";
};

TEST_F(EmulatedJetson, EachModuleGetsTheSameInputBitsAsThisMachine) {
  write("k.cu", R"(#include <cstdint>
__global__ void digest(int n, const float* x, const int* k, uint64_t* y) {
  uint64_t sum = 0;
  for (int i = 0; i < n; ++i) sum = (sum * 31 + __float_as_uint(x[i])) * 31 + k[i];
  *y = sum;
})");
  write("r.cpp", R"(#include <cstdint>
#include <cstring>
void digest(int n, const float* x, const int* k, uint64_t* y) {
  *y = 0;
  for (int i = 0; i < n; ++i) { uint32_t bits; memcpy(&bits, x + i, 4); *y = (*y * 31 + bits) * 31 + k[i]; }
})");
  write("sil.toml", R"([tests.digest]
source = "k.cu"
kernel = "digest"
args = ["int n", "in float x[n]", "in int k[n]", "out uint64_t y[1]"]
grid = 1
block = 1
reference = "r.cpp:digest"
params = { n = [1, 5000] })");
  const auto digests_of = [](const Json& test) {
    Json digests;
    for (const Json& each : test["cases"]) digests.push_back(each["outputs"][0]["worst"]["got"]);
    return digests;
  };
  const Json here = digests_of(run("sil", {"--target", "cpu"}).test("digest"));
  ASSERT_GT(here.size(), 2);

  Words boards;
  for (const JetsonTree& tree : jetson_trees()) {
    add_jetson(tree, tree.name);
    boards.insert(boards.end(), {"--board", tree.name});
  }
  const Ran ran = run("pil", boards);
  ASSERT_EQ(ran.code, 0) << ran.output;
  for (std::size_t i = 0; i < jetson_trees().size(); ++i) {
    const Json& target = ran.results["runs"][i]["target"];
    EXPECT_EQ(target["architecture"], "aarch64");
    EXPECT_EQ(without_nulls(target["conditions"]), Json::parse(jetson_trees()[i].conditions));
    EXPECT_EQ(digests_of(ran.results["tests"][i]), here);
  }
  const Ran again = run("pil", {"--board", jetson_trees()[0].name});
  EXPECT_EQ(again.code, 0) << again.output;
  EXPECT_THAT(again.output, ::testing::Not(HasSubstr("Copying the agent")));
}

TEST_F(EmulatedJetson, FindsFaultsAndPassesCorrectCode) {
  add_jetson(jetson_trees()[2], "lab");
  write_scale_suite(R"(scale = { kernel = "scale" }
staged = { kernel = "staged<true>" }
racy = { kernel = "staged<false>" }
beyond = { kernel = "beyond" }
wrong = { kernel = "wrong" }
hangs = { kernel = "hangs", timeout = "1s" }
exits = { entry = "exits" })");
  write("k.cu", kScaleKernel + std::string(R"(
template <bool kWaits> __global__ void staged(int n, const float* x, float* y) {
  INDEX;
  __shared__ float tile[64];
  const int mirrored = blockIdx.x * 64 + 63 - threadIdx.x;
  tile[63 - threadIdx.x] = mirrored < n ? x[mirrored] : 0;
  if (kWaits) __syncthreads();
  if (i < n) y[i] = 2 * tile[threadIdx.x];
}
__global__ void beyond(int n, const float* x, float* y) { INDEX; if (i <= n) y[i] = 2 * x[i]; }
__global__ void wrong(int n, const float* x, float* y) { INDEX; if (i < n) y[i] = 2.001f * x[i]; }
__global__ void hangs(int, const float* x, float*) { while (*(volatile float*)x != 77) {} }
void exits(int, const float*, float*) { *(volatile int*)8 = 1; })"));
  const Ran ran = pil();
  EXPECT_EQ(ran.verdict("scale"), "pass") << ran.output;
  EXPECT_EQ(ran.verdict("staged"), "pass");
  EXPECT_THAT(ran.verdict("racy"), HasSubstr("race"));
  EXPECT_THAT(ran.verdict("beyond"), HasSubstr("out-of-bounds"));
  EXPECT_EQ(ran.verdict("wrong"), "fail mismatch");
  EXPECT_THAT(ran.verdict("hangs"), HasSubstr("fail"));
  EXPECT_EQ(ran.verdict("exits"), "fail crash");
  EXPECT_THAT(on_board("qemu"), ::testing::IsEmpty());
}

TEST_F(EmulatedJetson, ItsGpuWorkerRunsKernelsOnTheStandInDriver) {
  SIL_NEEDS(os::find_program("nvcc"), "nvcc");
  fs::create_directory(path("driver"));
  Words build = {cross_ / "bin/aarch64-conda-linux-gnu-g++",
                 "-std=c++20",
                 "-shared",
                 "-fPIC",
                 "-pthread",
                 "-I",
                 source_root(),
                 "-o",
                 "driver/libcuda.so.1"};
  for (const fs::path& file : os::entries_of(source_root() / "tests/boards/fake_driver")) {
    if (file.extension() == ".cpp") build.push_back(file);
  }
  prepare_with(build);
  Variables variables = executor_variables(path("driver"));
  variables["SIL_NVCC"] = "/missing";
  add_jetson(jetson_trees()[2], "lab", variables);
  write_scale_suite(kExecutedTests);
  write("k.cu", kScaleKernel + std::string(kExecutedKernels));
  const Ran ran = pil();
  EXPECT_EQ(ran.results["target"]["kind"], "gpu");
  expect_verdicts_of_executed_kernels(ran);
}

TEST_F(EmulatedJetson, TheCommandThatIsNamedForAMissingAgentAddsIt) {
  add_jetson(jetson_trees()[2], "lab");
  write_scale_suite();
  copy_installation("no agent");
  os::Command bare = command("pil", {"run", "--board", "lab"});
  bare.arguments[0] = path("no agent/bin/pil");
  const std::chrono::minutes limit(5);
  const std::string refusal = os::run(bare, limit).output;
  ASSERT_THAT(refusal, HasSubstr("scripts/build-aarch64"));
  const std::string rest = refusal.substr(refusal.find("scripts/build-aarch64"));
  const os::Finished added =
      os::run({{"sh", "-c", rest.substr(0, rest.find('\n'))}, {}, source_root()}, limit);
  ASSERT_EQ(added.status.code, 0) << added.output;
  const os::Finished ran = os::run(bare, limit);
  EXPECT_EQ(ran.status.code, 0) << ran.output;
}

TEST_F(EmulatedJetson, WithoutItsDriverItIsAnErrorWithTheFix) {
  add_jetson(jetson_trees()[0], "lab");
  std::string boards = os::read_file(path("boards.toml"));
  write("boards.toml", boards.replace(boards.find("'cpu'"), 5, "'gpu'"));
  write_scale_suite();
  const Ran ran = pil();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.output, HasSubstr("sudo apt install nvidia-l4t-cuda"));
}

}  // namespace
}  // namespace sil::testing
