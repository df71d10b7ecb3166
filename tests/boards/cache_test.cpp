// The cache, here and on a board: what it may delete, its damage, and places where it can't work.
#include <fmt/core.h>

#include <fstream>

#include "common/base/digest.h"
#include "common/os/system.h"
#include "host/data/zip.h"
#include "tests/boards/lab.h"

namespace sil::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::map<std::string, std::function<void(const fs::path&)>> kDamages = {
    {"emptied", [](const fs::path& file) { fs::resize_file(file, 0); }},
    // Most of a program may be debugging information, which nothing misses.
    {"cut short", [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 8); }},
    {"changed",
     [](const fs::path& file) {
       const auto time = fs::last_write_time(file);
       const auto middle = static_cast<std::streamoff>(fs::file_size(file) / 2);
       std::fstream(file).seekp(middle) << "@?";
       fs::last_write_time(file, time);
     }},
    {"a folder", [](const fs::path& file) {
       fs::remove(file);
       os::write_file(file / "inside", "");
     }}};

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

void make_old(const fs::path& path) {
  fs::last_write_time(path, fs::file_time_type::clock::now() - 24h * 100);
}

class Cache : public Lab {
 protected:
  Cache() { write_scale_suite(); }

  [[nodiscard]] Ran sil() const { return run("sil", {"--target", "cpu"}); }
  [[nodiscard]] fs::path host_cache() const { return path(".cache"); }
  [[nodiscard]] fs::path board_cache() const { return path("board/.cache/silpil"); }

  // Its kernel has several headers, an input from a large file, and an FMU as its plant.
  void write_suite_that_fills_the_cache() const {
    std::string includes;
    for (int i = 0; i < 5; ++i) {
      write(fmt::format("h{}.h", i), fmt::format("// Header {}.\n", i));
      includes += fmt::format("#include \"h{}.h\"\n", i);
    }
    write("k.cu", includes + kScaleKernel + "void act(const double* x, double* u) { *u = *x; }");
    std::string numbers;
    for (int i = 0; i < 300'000; ++i) numbers += "1\n";
    write("x.csv", numbers);
    write("plant.c", R"(void* fmi2Instantiate() { return ""; }
int fmi2SetupExperiment() { return 0; }
int fmi2EnterInitializationMode() { return 0; }
int fmi2ExitInitializationMode() { return 0; }
int fmi2SetReal() { return 0; }
int fmi2GetReal(void* c, const unsigned* r, unsigned long n, double* x) { *x = 7; return 0; }
int fmi2DoStep() { return 0; })");
    prepare_with({"gcc", "-shared", "-fPIC", "-o", "plant.so", "plant.c"});
    data::ZipWriter archive(path("plant.fmu"));
    archive.add("modelDescription.xml", R"(<fmiModelDescription fmiVersion='2.0' guid='1'>
<CoSimulation modelIdentifier='plant'/><DefaultExperiment stepSize='1'/><ModelVariables>
<ScalarVariable name='x' valueReference='0' causality='output'><Real/></ScalarVariable>
<ScalarVariable name='u' valueReference='1' causality='input'><Real/></ScalarVariable>
</ModelVariables></fmiModelDescription>)");
    archive.add(fmt::format("binaries/{}-linux/plant.so", os::machine_name()),
                os::read_file(path("plant.so")));
    archive.finish();
    write("sil.toml", R"toml([tests.scale]
source = "k.cu"
kernel = "scale"
args = ["int n", "in float x[n]", "out float y[n]"]
grid = "ceil_div(n, 64)"
block = 64
reference = "r.cpp:scale"
params = { n = 300000 }
inputs = { x = "x.csv" }
[tests.loop]
source = "k.cu"
entry = "act"
args = ["in double x[1]", "out double u[1]"]
plant = "plant.fmu"
steps = 2
expected = { u = [7, 7] })toml");
  }
};

TEST_F(Cache, LeavesAUsersFilesInItsFolderAloneHereAndOnABoard) {
  SIL_NEEDS_SSHD();
  const std::string large(3'000'000, 'x');
  const std::string digest = digest_of(large);
  const Words names = {"blobs/" + digest,
                       "builds/" + digest,
                       "generated/" + digest + ".cu",
                       "scratch/silpil-abcdef/notes",
                       "agents/0.1.0-0123456789ab/notes",
                       "agents/plan.draft-abcdef"};
  for (const std::string& name : names) {
    write("mine/" + name, large);
    make_old(path("mine/" + name));
    make_old(path("mine/" + name).parent_path());
  }
  environment_["SIL_CACHE_DIR"] = path("mine");
  ASSERT_EQ(sil().code, 0);
  const fs::path ours = path("mine") / os::kOwnCacheFolder;
  ASSERT_TRUE(fs::exists(ours / "builds"));
  const std::vector<fs::path> stale = {ours / "blobs" / digest, ours / "scratch/silpil-abcdef",
                                       ours / "agents/0.1.0-0123456789ab"};
  os::write_file(stale[0], large);
  for (const fs::path& each : stale) {
    if (each != stale[0]) fs::create_directories(each);
    make_old(each);
  }

  const Variables variables = {{"SIL_CACHE_DIR", path("mine")}, {"SIL_CACHE_LIMIT", "2MB"}};
  environment_.insert(variables.begin(), variables.end());
  set_up_board("ssh", variables);
  EXPECT_EQ(sil().code, 0);
  EXPECT_EQ(pil().code, 0);
  for (const std::string& name : names) EXPECT_TRUE(os::read_file(path("mine/" + name)) == large);
  for (const fs::path& each : stale) EXPECT_FALSE(fs::exists(each)) << each;
}

TEST_F(Cache, HealsEveryDamagedEntryHereAndOnABoard) {
  write_suite_that_fills_the_cache();
  set_up_board("tcp");
  const Ran first = pil();
  ASSERT_EQ(first.code, 0) << first.output;
  for (const auto& [name, damage] : kDamages) {
    for (const fs::path& folder :
         {host_cache() / "blobs", host_cache() / "builds", host_cache() / "fmu",
          board_cache() / "blobs", board_cache() / "builds"}) {
      ASSERT_FALSE(files_below(folder).empty()) << folder;
      for (const fs::path& file : files_below(folder)) damage(file);
    }
    const Ran ran = pil();
    EXPECT_EQ(ran.code, 0) << name << "\n" << ran.output;
  }
}

TEST_F(Cache, HealsFoldersThatBecameFilesAndRecordsThatBecameFolders) {
  write_suite_that_fills_the_cache();
  ASSERT_EQ(sil().code, 0);
  for (const fs::path& file : files_below(host_cache() / "builds")) kDamages.at("a folder")(file);
  const Ran without_records = sil();
  EXPECT_EQ(without_records.code, 0) << without_records.output;

  for (const char* folder : {"blobs", "builds", "fmu", "scratch"}) {
    ASSERT_GT(fs::remove_all(host_cache() / folder), 0);
    os::write_file(host_cache() / folder, "");
  }
  const Ran without_folders = sil();
  EXPECT_EQ(without_folders.code, 0) << without_folders.output;
}

TEST_F(Cache, ABuildThatIsDamagedDuringARunIsMadeAgain) {
  set_up_board("tcp", {{"SIL_PARALLEL_RUNS", "1"}});
  write_gated_suite();
  const auto started = start_held();
  for (const fs::path& blob : files_below(board_cache() / "blobs")) os::write_file(blob, "damaged");
  fs::remove(path("gate"));
  const Ran ran = finish(*started);
  EXPECT_EQ(ran.code, 0) << ran.output;
}

TEST_F(Cache, ADamagedAgentIsCopiedAgain) {
  SIL_NEEDS_SSHD();
  set_up_board("ssh");
  ASSERT_EQ(pil().code, 0);
  const fs::path agent = os::entries_of(board_cache() / "agents").at(0);
  const fs::path worker = agent / "libexec/silpil/sil-worker-cpu";
  const auto expect_copy = [&](const std::string& what) {
    const Ran ran = pil();
    EXPECT_EQ(ran.code, 0) << what << "\n" << ran.output;
    EXPECT_THAT(ran.output, HasSubstr("again, since the copy there is damaged")) << what;
  };
  for (const auto& [name, damage] : kDamages) {
    damage(worker);
    expect_copy(name);
  }
  fs::permissions(worker, fs::perms::owner_read);
  expect_copy("not executable");
  fs::remove(agent / "share/silpil/cuda/cuda_runtime.h");
  expect_copy("without a header");
  EXPECT_THAT(pil().output, Not(HasSubstr("Copying")));
}

TEST_F(Cache, ADamagedWorkerOfAnInstallationIsNamed) {
  copy_installation("copy");
  const fs::path worker = path("copy/libexec/silpil/sil-worker-cpu");
  os::Command copy = command("sil", {"run", "--target", "cpu"});
  copy.arguments[0] = path("copy/bin/sil");
  for (const char* damage : {"cut short", "emptied"}) {
    kDamages.at(damage)(worker);
    const os::Finished finished = os::run(copy, 15s);
    EXPECT_EQ(finished.status.code, 3);
    EXPECT_THAT(finished.output, HasSubstr(worker.string() + " is damaged, install silpil"));
  }
}

TEST_F(Cache, AHomeThatCannotBeWrittenIsNamedHereAndOnABoard) {
  SIL_NEEDS_SSHD();
  // Not even root can write there.
  const Variables homeless = {{"HOME", "/proc"}, {"XDG_CACHE_HOME", ""}, {"SIL_CACHE_DIR", ""}};
  set_up_board("ssh", homeless);
  const Ran there = finish(*start_pil(), 15s);
  for (const auto& [name, value] : homeless) environment_[name] = value;
  for (const Ran& ran : {there, sil()}) {
    EXPECT_EQ(ran.code, 3);
    for (const std::string& text : {ran.output, ran.results.dump()}) {
      EXPECT_THAT(text, AllOf(HasSubstr("cache /proc/.cache/silpil can't be written"),
                              HasSubstr("SIL_CACHE_DIR")));
    }
  }
  environment_["SIL_BOARDS"] = "/proc/.config/silpil/boards.toml";
  EXPECT_THAT(call("pil", {"board", "add", "lab", "orin"}).output,
              AllOf(HasSubstr("cannot write /proc/.config"), HasSubstr("SIL_BOARDS")));
}

TEST_F(Cache, ANoexecMountIsNamedHereAndOnABoard) {
  SIL_NEEDS_SSHD();
  SIL_NEEDS(os::run({{"unshare", "-rm", "true"}}, 30s).status.succeeded(), "user namespaces");
  const std::string mount = R"(mount -t tmpfs -o noexec cache "$0" && exec "$@")";
  fs::create_directories(path(".cache"));
  os::Command local = command("sil", {"run", "--target", "cpu"});
  local.arguments.insert(local.arguments.begin(),
                         {"unshare", "-rm", "sh", "-c", mount, path(".cache")});
  set_up_board("ssh");
  write("board/.bashrc", fmt::format("exec unshare -rm sh -c '{}' ~ sh\n", mount));
  for (const os::Command& each : {local, command("pil", {"run", "--board", "lab"})}) {
    const os::Finished finished = os::run(each, 15s);
    EXPECT_EQ(finished.status.code, 3);
    EXPECT_THAT(finished.output, AllOf(HasSubstr("noexec mount"), HasSubstr("SIL_CACHE_DIR")));
  }
}

}  // namespace
}  // namespace sil::testing
